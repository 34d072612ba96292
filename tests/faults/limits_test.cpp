#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "checks.hpp"
#include "child_process.hpp"

// The limits that a shell or a scheduler puts on a process. Each is set in a new one.
namespace fusile_test {
namespace {

class Limits : public testing::Test {
 protected:
  void SetUp() override {
    if (fu::default_device().id() != "cpu") GTEST_SKIP() << "these limits are the host's";
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer maps memory as it goes";
#endif
    // A hang is a failure.
    if (!child_role().empty()) alarm(120);
  }
};

void set_limit(int resource, rlim_t amount) {
  rlimit limit{};
  ASSERT_EQ(getrlimit(resource, &limit), 0);
  limit.rlim_cur = amount;
  ASSERT_EQ(setrlimit(resource, &limit), 0);
}

void leave_address_space(std::uint64_t bytes) {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  set_limit(RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + bytes);
}

/// A hash of the bits of products of several tiles.
std::string product_bits() {
  std::string bytes;
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const fu::array a = sin(fu::arange(403 * 903, type)).reshape({403, 903});
    const std::vector<double> values = matmul(a, a.reshape({903, 403})).to_vector<double>();
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  }
  return std::to_string(std::hash<std::string>()(bytes));
}

TEST_F(Limits, OnProcessorsChangeNoBitOfAProduct) {
  if (child_role().empty()) {
    run_child(product_bits(), {{"OPENBLAS_NUM_THREADS", "1"}});
    return;
  }
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(product_bits(), child_role());
}

TEST_F(Limits, OnAddressSpaceGiveTheSameProductOrOutOfMemory) {
  if (child_role().empty()) {
    const scratch_folder cache;
    run_child(product_bits(), {{"FUSILE_CACHE_DIR", cache.path()}});
    return;
  }
  int refusals = 0;
  std::string bits;
  for (std::uint64_t room = 1 << 20; bits.empty(); room += room / 4) {
    ASSERT_LT(room, 1U << 30U);
    leave_address_space(room);
    try {
      bits = product_bits();
    } catch (const fu::out_of_memory&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 0);
  EXPECT_EQ(bits, child_role());
}

TEST_F(Limits, OnAddressSpaceMakeFilesTakeThePoolsReserve) {
  if (child_role().empty()) {
    run_child("saver");
    return;
  }
  const scratch_folder folder;
  const fu::array kept = stored(fu::ones({8 << 20}));
  stored(fu::ones({32 << 20}));
  leave_address_space(20 << 20);
  fu::save(folder.path() / "kept.npy", kept);
  EXPECT_EQ(fu::load(folder.path() / "kept.npy").size(), 8 << 20);
}

TEST_F(Limits, OnFileSizeSkipTheKernelCache) {
  if (child_role().empty()) {
    const scratch_folder cache;
    run_child("limited", {{"FUSILE_CACHE_DIR", cache.path()}, {"FUSILE_LOG", ""}});
    EXPECT_TRUE(std::filesystem::is_empty(cache.path()));
    return;
  }
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  set_limit(RLIMIT_FSIZE, 100);
  const int total = sum(fu::arange(1000)).item<int>();
  set_limit(RLIMIT_FSIZE, usual.rlim_cur);
  EXPECT_EQ(total, 499'500);
}

}  // namespace
}  // namespace fusile_test
