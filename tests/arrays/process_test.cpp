#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "checks.hpp"
#include "child_process.hpp"

namespace fusile_test {
namespace {

using testing::HasSubstr;

TEST(Process, TheLogShowsStepsOrSource) {
  if (!child_role().empty()) {
    EXPECT_EQ(sum(fu::ones({1237}) * 2).item<int>(), 2474);
    return;
  }
  const scratch_folder cache;
  const auto log = [&](const char* level) {
    return run_child("logger", {{"FUSILE_LOG", level}, {"FUSILE_CACHE_DIR", cache.path()}});
  };
  const std::string source = log("source");
  const std::string steps = log("steps");
  EXPECT_THAT(steps, HasSubstr("1237"));
  EXPECT_GT(source.size(), steps.size() + 200);
}

TEST(Process, TheEnvironmentNamesTheDefaultDevice) {
  if (child_role() == "cpu") {
    EXPECT_EQ(fu::ones({1}).device().id(), "cpu");
  } else if (child_role() == "missing") {
    EXPECT_ERROR(fu::ones({1}), "d97", "cpu");
    EXPECT_EQ(fu::asarray({3}, fu::device("cpu")).item<int>(), 3);
  } else {
    run_child("cpu", {{"FUSILE_DEVICE", "cpu"}});
    run_child("missing", {{"FUSILE_DEVICE", "d97"}});
  }
}

/// Constructed before the library starts, and so destroyed after anything that it registers.
std::vector<fu::array> survivors;

TEST(Process, ExitsCleanlyWithLiveArrays) {
  if (child_role().empty()) {
    EXPECT_EQ(run_child("leaver", {{"FUSILE_LOG", ""}}), "");
    return;
  }
  static const fu::array local = fu::asarray({1, 2, 3});
  const fu::array still_running = stored(fu::ones({1 << 22}) * 3);
  survivors = {local, still_running, still_running + 1};
}

[[noreturn]] void sum_or_refuse_and_exit() {
  alarm(30);  // turns a hang into a failure
  try {
    _exit(sum(stored(fu::ones({1 << 20}))).item<int>() == 1 << 20 ? 0 : 1);
  } catch (const fu::error&) {
    _exit(0);
  }
}

TEST(Process, AForkedChildWorksOrThrowsButNeverHangs) {
  const fu::array ones = stored(fu::ones({1 << 20}));
  ASSERT_EQ(sum(ones).item<int>(), 1 << 20);
  const pid_t child = fork();
  ASSERT_NE(child, -1);
  if (child == 0) sum_or_refuse_and_exit();
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(sum(ones).item<int>(), 1 << 20);
}

TEST(Process, AForkedChildNeverPollsForANumberThatItsParentStarted) {
  const fu::array total = stored(sum(stored(fu::ones({1000}))));
  const pid_t child = fork();
  ASSERT_NE(child, -1);
  if (child == 0) {
    alarm(60);
    const bool is_fine =
        fu::default_device().id() == "cpu"
            ? total.item<int>() == 1000
            : static_cast<bool>(throws_with([&] { total.item(); }, {"after fork"}));
    _exit(is_fine ? 0 : 1);
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(total.item<int>(), 1000);
}

TEST(Threads, ShareStoredAndPendingData) {
  for (int round = 0; round < 10; ++round) {
    const fu::array pending = upload(counting(fu::i64, {1000})) * 2;
    const auto work = [pending](int thread) {
      fu::array mine = pending;
      for (int turn = 0; turn < 5; ++turn) {
        mine.set({turn}, thread);
        fu::eval(mine);
      }
      EXPECT_EQ(sum(mine).item<int>(), 999'000 - 20 + 5 * thread);
      EXPECT_EQ(pending.slice({3}).item<int>(), 6);
    };
    std::vector<std::future<void>> threads(6);
    for (int t = 0; t < 6; ++t) threads[t] = std::async(std::launch::async, work, t);
    for (auto& thread : threads) thread.get();
  }
}

}  // namespace
}  // namespace fusile_test
