#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include <fusile/cache.hpp>
#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>

#include "../support/child_process.hpp"
#include "dry_device.hpp"
#include "runtime/device.hpp"
#include "runtime/device_lost.hpp"
#include "runtime/disk_cache.hpp"

// Faults that a real driver or disk does not give on demand.
namespace fusile_test {
namespace {

namespace fs = std::filesystem;
namespace fu = fusile;
namespace runtime = fusile::runtime;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr uid_t nobody = 65534;

/// Tells `before` the name of each call, and so fails if that throws.
class faulty_driver final : public dry_driver {
 public:
  void upload(runtime::location /*to*/, std::span<const std::byte> /*bytes*/) override {
    note("upload");
  }
  void download(runtime::location /*from*/, std::span<std::byte> /*bytes*/) override {
    note("download");
  }
  void flush() override { note("flush"); }
  void wait() override { note("wait"); }
  void launch(const runtime::kernel& /*code*/, std::uint64_t /*groups*/,
              std::span<const std::uint64_t> /*parameters*/) override {
    note("launch");
  }
  std::vector<std::byte> compile(const std::string& /*source*/) override {
    note("compile");
    return std::vector<std::byte>(4096);
  }
  std::unique_ptr<runtime::kernel> load(std::span<const std::byte> binary) override {
    note("load");
    return dry_driver::load(binary);
  }

  /// The next call of this name throws, and no other.
  template <class Error>
  void fail_once(const std::string& name, const std::string& message) {
    before = [=, is_due = true](const std::string& call) mutable {
      if (call == name && std::exchange(is_due, false)) throw Error(message);
    };
  }

  std::function<void(const std::string&)> before;
  std::map<std::string, int> calls;

 private:
  void note(const std::string& call) {
    ++calls[call];
    if (before) before(call);
  }
};

/// Moves the kernel cache to a folder that does not exist yet.
class Faults : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* folder = std::getenv("FUSILE_CACHE_DIR")) usual_cache_ = folder;
    setenv("FUSILE_CACHE_DIR", cache.c_str(), 1);
  }
  void TearDown() override { setenv("FUSILE_CACHE_DIR", usual_cache_.c_str(), 1); }

  const scratch_folder scratch;
  const fs::path cache = scratch.path() / "cache";

 private:
  std::string usual_cache_;
};

class DriverFaults : public Faults {
 protected:
  void TearDown() override {
    driver.before = nullptr;
    Faults::TearDown();
  }

  fu::array pending() const { return fu::asarray({1, 2, 3}, where) * 2; }

  faulty_driver& driver = *new faulty_driver;
  const fu::device where = dry_device(std::unique_ptr<dry_driver>(&driver));
};

TEST_F(DriverFaults, AFailedCompileShowsTheLogAndDoesNotStick) {
  const fu::array x = pending();
  driver.fail_once<fu::error>("compile", "line 7: no such thing");
  EXPECT_THAT([&] { fu::eval(x); }, ThrowsMessage<fu::error>("eval: line 7: no such thing"));
  EXPECT_EQ(driver.calls["launch"], 0);
  EXPECT_EQ(fu::kernel_cache_summary().kernels, 0U);
  fu::eval(x);
  EXPECT_EQ(driver.calls["launch"], 1);
}

TEST_F(DriverFaults, AKernelThatDoesNotLoadIsNotCached) {
  driver.fail_once<fu::error>("load", "bad image");
  EXPECT_THAT([&] { fu::eval(pending()); }, ThrowsMessage<fu::error>("eval: bad image"));
  EXPECT_EQ(fu::kernel_cache_summary().kernels, 0U);
}

TEST_F(DriverFaults, ThePoolsReserveMakesRoomForAKernel) {
  const fu::array x = pending();
  fu::eval(fu::zeros({64 * mebibyte}, fu::u8, where));
  driver.before = [&](const std::string& call) {
    if (call == "load" && driver.allocated_bytes() > 32 * mebibyte) throw fu::out_of_memory("full");
  };
  ASSERT_GT(driver.allocated_bytes(), 64 * mebibyte);
  fu::eval(x);
  EXPECT_EQ(driver.calls["launch"], 2);

  const fu::array held = fu::zeros({64 * mebibyte}, fu::u8, where);
  fu::eval(held);
  EXPECT_THAT([&] { fu::eval(x - 1); }, ThrowsMessage<fu::out_of_memory>("eval: full"));
}

class LostDevice : public DriverFaults, public testing::WithParamInterface<const char*> {};

// Vulkan lets a wait on a lost device succeed, so the mock fails only once.
TEST_P(LostDevice, RefusesEveryLaterCallWithTheFirstCause) {
  const fu::array earlier = fu::asarray({7}, where);
  const auto loss_in = [](const std::string& call) {
    return ThrowsMessage<fu::error>(
        AllOf(StartsWith(call), HasSubstr("device dry is lost"), HasSubstr("unplugged")));
  };
  driver.fail_once<runtime::device_lost>(GetParam(), "unplugged");
  const auto use_every_call = [&] {
    pending().to_vector<int>();
    where.trim();
  };
  EXPECT_THAT(use_every_call, loss_in(""));

  driver.calls.clear();
  EXPECT_THAT([&] { earlier.item<int>(); }, loss_in("item"));
  EXPECT_THAT([&] { fu::eval(earlier + 1); }, loss_in("eval"));
  EXPECT_THAT([&] { pending(); }, loss_in("asarray"));
  where.state().wait();
  EXPECT_THAT(driver.calls, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(In, LostDevice,
                         testing::Values("upload", "load", "launch", "flush", "download", "wait"));

class CacheFaults : public Faults {
 protected:
  /// Gets a kernel as a new process would.
  bool has_to_compile(const std::string& source = "kernel") {
    driver.calls.clear();
    runtime::kernel_cache kernels;
    kernels.build(std::array{kernels.request({}, driver, [&] { return source; })});
    return driver.calls.contains("compile");
  }

  fs::path only_entry() const {
    const std::vector<fs::path> files(fs::directory_iterator(cache), {});
    EXPECT_EQ(files.size(), 1U);
    return files.at(0);
  }

  /// The entry is passed over once, and then replaced.
  void expect_rebuilt() {
    EXPECT_TRUE(has_to_compile());
    EXPECT_FALSE(has_to_compile());
  }

  faulty_driver driver;
};

TEST_F(CacheFaults, AnEntryThatTheDriverRefusesIsRebuilt) {
  has_to_compile();
  driver.fail_once<fu::error>("load", "made for another driver");
  expect_rebuilt();
}

TEST_F(CacheFaults, AnEntryUnderAnothersNameOrAPipeIsRebuilt) {
  has_to_compile();
  const fs::path entry = only_entry();
  fs::remove(entry);
  has_to_compile("other");
  fs::rename(only_entry(), entry);
  expect_rebuilt();

  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), 0600), 0);
  expect_rebuilt();
}

TEST_F(CacheFaults, ItIsPrivateWhateverTheUmask) {
  const mode_t usual = umask(0);
  has_to_compile();
  umask(usual);
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms(0700));
  EXPECT_EQ(fs::status(only_entry()).permissions(), fs::perms(0600));
}

TEST_F(CacheFaults, AnEntryThatOthersMayWriteIsNotRun) {
  has_to_compile();
  for (const fs::perms opening : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(only_entry(), opening, fs::perm_options::add);
    expect_rebuilt();
  }
}

TEST_F(CacheFaults, AnotherUsersEntryIsNotRun) {
  has_to_compile();
  if (chown(only_entry().c_str(), nobody, -1) != 0)
    GTEST_SKIP() << "only root can give a file away";
  expect_rebuilt();
}

TEST_F(CacheFaults, AReadOnlyOneServesWhatItHas) {
  has_to_compile();
  fs::permissions(only_entry(), fs::perms(0444));
  for (const fs::path& folder : {cache, scratch.path()}) fs::permissions(folder, fs::perms(0555));
  // Permissions do not bind root.
  const uid_t usual = geteuid();
  if (usual == 0 && seteuid(nobody) != 0) GTEST_SKIP() << "root cannot become another user here";
  EXPECT_FALSE(has_to_compile());
  EXPECT_TRUE(has_to_compile("other"));
  EXPECT_TRUE(has_to_compile("other"));
  ASSERT_EQ(seteuid(usual), 0);
  for (const fs::path& folder : {cache, scratch.path()}) fs::permissions(folder, fs::perms(0700));
}

TEST_F(CacheFaults, AFullDiskCostsACompileAndLeavesNoFile) {
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit nearly_full{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &nearly_full), 0);
  has_to_compile();
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(fs::is_empty(cache));
  expect_rebuilt();
}

TEST_F(CacheFaults, TheOldestEntriesAndNothingElseMakeRoom) {
  fs::create_directories(cache);
  const auto sparse_file = [&](const std::string& name, int hours_old) {
    const fs::path file = cache / name;
    std::ofstream(file).close();
    fs::resize_file(file, 100 * mebibyte);
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(hours_old));
    return file;
  };
  const std::vector files{sparse_file("b.fusile-kernel", 1), sparse_file("c.fusile-kernel", 2),
                          sparse_file("a.fusile-kernel", 3), sparse_file("notes.txt", 4)};
  // As another process's removal looks, between the listing and the measuring.
  fs::create_symlink("removed", cache / "d.fusile-kernel");

  runtime::write_cached("large", std::vector<std::byte>(8 * mebibyte));
  EXPECT_TRUE(runtime::read_cached("large"));
  for (const fs::path& file : files) EXPECT_EQ(fs::exists(file), file != files[2]) << file;
  EXPECT_LE(fu::kernel_cache_summary().bytes, fu::kernel_cache_summary().max_bytes);
}

}  // namespace
}  // namespace fusile_test
