#include "base/host_memory.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "../support/child_process.hpp"

namespace fusile::base {
namespace {

/// Stands in for /proc and /sys.
class CgroupCaps : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root.path() / name).parent_path());
    std::ofstream(root.path() / name) << text << '\n';
  }

  fusile_test::scratch_folder root;
};

TEST_F(CgroupCaps, AreThoseOfAnyAncestorLessWhatCannotBeReclaimed) {
  write("proc/self/cgroup", "0::/jobs/mine");
  write("sys/fs/cgroup/jobs/mine/memory.max", "max");
  write("sys/fs/cgroup/jobs/memory.max", "1000");
  write("sys/fs/cgroup/jobs/memory.current", "900");
  write("sys/fs/cgroup/jobs/memory.stat", "anon 500\nfile 400\nactive_file 50\ninactive_file 250");
  const cgroup_caps caps(root.path());
  EXPECT_EQ(caps.capacity(), 1000U);
  EXPECT_TRUE(caps.have_room(400));
  EXPECT_FALSE(caps.have_room(401));
}

TEST_F(CgroupCaps, AreFoundAtTheMountPointOfVersionOne) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n0::/");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "900");
  write("sys/fs/cgroup/memory/memory.stat", "inactive_file 7\ntotal_inactive_file 200");
  const cgroup_caps caps(root.path());
  EXPECT_EQ(caps.capacity(), 1000U);
  EXPECT_TRUE(caps.have_room(300));
  EXPECT_FALSE(caps.have_room(301));
}

TEST_F(CgroupCaps, AreNoneWithoutCgroups) {
  const cgroup_caps caps(root.path());
  EXPECT_GT(caps.capacity(), 1U << 20U);
  EXPECT_TRUE(caps.have_room(UINT64_MAX));
}

}  // namespace
}  // namespace fusile::base
