#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

#include "checks.hpp"
#include "child_process.hpp"

// A fork, an exit or a kill that comes in the middle of something.
namespace fusile_test {
namespace {

using testing::HasSubstr;

/// Repeats `work` on another thread, from construction until destruction.
class busy_thread {
 public:
  explicit busy_thread(const std::function<void()>& work)
      : thread_([work](const std::stop_token& asked) {
          while (!asked.stop_requested()) work();
        }) {}

 private:
  std::jthread thread_;
};

/// The wait status of a forked child that runs `work`. An alarm turns a hang into a failure.
int status_of_fork(const std::function<int()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(work());
  }
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  return status;
}

TEST(Fork, BesideABusyThreadGivesAResultOrAnError) {
  fu::array ones = stored(fu::ones({1 << 20}));
  // A new sum each time, or a stale result would pass.
  std::atomic<int> turns = 0;
  const auto is_right = [&] {
    const int factor = 1 + turns++ % 7;
    return sum(ones * factor).item<int>() == factor << 20;
  };
  ASSERT_TRUE(is_right());
  const auto sum_or_refuse = [&] {
    try {
      return is_right() ? 0 : 1;
    } catch (const fu::error& refusal) {
      ones = {};  // Freeing must not hang either.
      return testing::Value(refusal.what(), HasSubstr("fork")) ? 0 : 2;
    }
  };
  const busy_thread other([&] {
    EXPECT_TRUE(is_right());
    ones.device().trim();
  });
  for (int turn = 0; turn < 10; ++turn) ASSERT_EQ(status_of_fork(sum_or_refuse), 0);
}

TEST(Fork, LeavesTheParentsProductsAlone) {
  if (on_software_vulkan()) GTEST_SKIP() << "lavapipe's products are slow, and use no library";
  const fu::array ones = stored(fu::ones({200, 200}));
  std::atomic<int> products = 0;
  const busy_thread other([&] {
    EXPECT_EQ(sum(matmul(ones, ones)).item<int>(), 200 * 200 * 200);
    ++products;
  });
  while (products == 0) std::this_thread::yield();
  while (products < 30) ASSERT_EQ(status_of_fork([] { return 0; }), 0);
}

TEST(Fork, LetsTheChildMultiplyAfterTheParentHas) {
  const fu::array ones = stored(fu::ones({400, 400}, fu::device("cpu")));
  const auto product = [&] { return sum(matmul(ones, ones).astype(fu::i32)).item<int>(); };
  ASSERT_EQ(product(), 400 * 400 * 400);
  EXPECT_EQ(status_of_fork([&] { return product() / (400 * 400 * 100); }), W_EXITCODE(4, 0));
}

TEST(Fork, OfAnIdleProcessKeepsTheCpuAndMayExitInFull) {
  if (child_role().empty()) {
    // LeakSanitizer would miss the threads that the fork leaves behind.
    EXPECT_EQ(run_child("forker", {{"FUSILE_LOG", ""}, {"LSAN_OPTIONS", "detect_leaks=0"}}), "");
    return;
  }
  const fu::array here = stored(fu::ones({1 << 20}));
  const fu::array on_cpu = here.to(fu::device("cpu"));
  EXPECT_EQ(status_of_fork([&] { return sum(on_cpu * 5).item<int>() >> 20; }), W_EXITCODE(5, 0));
  EXPECT_EQ(sum(here * 3).item<int>(), 3 << 20);
  EXPECT_EQ(status_of_fork([&]() -> int { std::exit(sum(on_cpu * 7).item<int>() >> 20); }),
            W_EXITCODE(7, 0));
  EXPECT_EQ(sum(here).item<int>(), 1 << 20);
}

TEST(Exit, FromASignalHandlerDoesNotHang) {
  if (child_role().empty()) {
    EXPECT_THAT(run_child("interrupted"), HasSubstr("inside one of its own calls"));
    return;
  }
  const auto interrupted = [] {
    static const fu::array ones = stored(fu::ones({2}, fu::device("cpu")));
    // A store to the second page is a signal that is sure to come inside the call.
    const std::size_t page = getpagesize();
    auto* const pages = static_cast<std::byte*>(
        mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (mprotect(pages, page, PROT_READ | PROT_WRITE) != 0) return 1;
    std::signal(SIGSEGV, [](int /*signal*/) { std::exit(3); });
    ones.copy_to({pages + page - 4, 8}, fu::f32);
    return 0;
  };
  EXPECT_EQ(status_of_fork(interrupted), W_EXITCODE(3, 0));
}

class Save : public testing::Test {
 protected:
  static constexpr int size = 1 << 18;
  static fu::array filled(int value) { return stored(fu::full({size}, value, fu::device("cpu"))); }

  std::vector<int> contents() const { return fu::load(file, fu::device("cpu")).to_vector<int>(); }

  const scratch_folder folder;
  const std::filesystem::path file = folder.path() / "values.npy";
};

TEST_F(Save, ThatIsKilledHalfwayLeavesTheOldFile) {
  const fu::array twos = filled(2);
  fu::save(file, filled(1));
  const int status = status_of_fork([&] {
    // A signal from the folder's first write comes before the draft is published.
    const int watched = open(folder.path().c_str(), O_RDONLY);
    fcntl(watched, F_SETSIG, SIGKILL);
    fcntl(watched, F_NOTIFY, DN_MODIFY);
    fu::save(file, twos);
    return 0;
  });
  EXPECT_EQ(status, W_EXITCODE(0, SIGKILL));
  EXPECT_EQ(contents(), std::vector(size, 1));
}

TEST_F(Save, ShowsAReaderOneWholeFileOfSeveralWriters) {
  fu::save(file, filled(1));
  std::atomic<int> saves = 0;
  const auto writer_of = [&](int value) {
    return busy_thread([&, values = filled(value)] {
      fu::save(file, values);
      ++saves;
    });
  };
  const busy_thread first = writer_of(2);
  const busy_thread second = writer_of(3);
  while (saves < 12) {
    const std::vector<int> seen = contents();
    ASSERT_EQ(std::ranges::count(seen, seen.at(0)), size);
  }
}

}  // namespace
}  // namespace fusile_test
