#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "checks.hpp"
#include "child_process.hpp"

// Saving changes the contents of a file, and nothing else about it.
namespace fusile_test {
namespace {

namespace fs = std::filesystem;

/// The parameter says whether the file is an archive.
class Saving : public testing::TestWithParam<bool> {
 protected:
  static void save(const fs::path& path, int length) {
    const fu::array values = fu::asarray(std::vector(length, length), fu::device("cpu"));
    GetParam() ? fu::save_npz(path, {{"x", values}}) : fu::save(path, values);
  }

  static bool holds_length(const fs::path& path, int length) {
    const fu::device cpu("cpu");
    const fu::array values = GetParam() ? fu::load_npz(path, cpu).at("x") : fu::load(path, cpu);
    return values.to_vector<int>() == std::vector(length, length);
  }

  std::ptrdiff_t entries() const { return std::distance(fs::directory_iterator(folder), {}); }

  const scratch_folder scratch;
  const fs::path folder = scratch.path();
  const fs::path file = folder / "file";
  const fs::path link = folder / "link";
};

TEST_P(Saving, FollowsSymbolicLinksEvenToNoFile) {
  fs::create_symlink("middle", link);
  fs::create_symlink("file", folder / "middle");
  for (const int length : {1, 2}) {
    save(link, length);
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_TRUE(holds_length(file, length));
  }
  fs::create_symlink("loop", folder / "loop");
  EXPECT_ERROR(save(folder / "loop", 1), "symbolic links");
  EXPECT_EQ(entries(), 4);
}

TEST_P(Saving, KeepsHardLinks) {
  save(file, 10);
  fs::create_hard_link(file, link);
  for (const int length : {300'000, 5}) {
    save(link, length);
    EXPECT_TRUE(fs::equivalent(file, link));
    EXPECT_TRUE(holds_length(file, length));
  }
  EXPECT_LT(fs::file_size(file), 1000U);

  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small{1000, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  const bool is_refused = throws_with([&] { save(link, 1000); }, {"File too large"});
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  EXPECT_TRUE(is_refused);
  EXPECT_TRUE(holds_length(file, 5));
  EXPECT_EQ(entries(), 2);
}

TEST_P(Saving, KeepsPermissionsAndAttributes) {
  save(file, 1);
  fs::permissions(file, fs::perms(0604));
  const bool has_attribute = setxattr(file.c_str(), "user.origin", "lab", 3, 0) == 0;
  save(file, 2);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0604));
  if (!has_attribute) GTEST_SKIP() << "this file system has no extended attributes";
  EXPECT_EQ(getxattr(file.c_str(), "user.origin", nullptr, 0), 3);
}

TEST_P(Saving, KeepsTheOwner) {
  save(file, 1);
  if (chown(file.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "only root can give a file away";
  fs::permissions(file, fs::perms(0666));
  fs::permissions(folder, fs::perms::all);
  for (const int writer : {0, 4321}) {
    ASSERT_EQ(seteuid(writer), 0);
    EXPECT_NO_THROW(save(file, writer + 2));
    ASSERT_EQ(seteuid(0), 0);
    struct stat status{};
    ASSERT_EQ(stat(file.c_str(), &status), 0);
    EXPECT_EQ(std::pair(status.st_uid, status.st_gid), std::pair(1234U, 5678U));
    EXPECT_TRUE(holds_length(file, writer + 2));
  }
}

INSTANTIATE_TEST_SUITE_P(NpyAndNpz, Saving, testing::Bool());

}  // namespace
}  // namespace fusile_test
