#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "checks.hpp"
#include "child_process.hpp"

// Work that is done, or is still running, while the process exits.
namespace fusile_test {
namespace {

/// Runs the test in a child whose caches are empty, so that every compiler is at work during its
/// exit. Gives what that wrote to its standard error.
std::string run_cold(const std::string& role) {
  const scratch_folder cache;
  return run_child(role, {{"FUSILE_LOG", ""},
                          {"FUSILE_CACHE_DIR", cache.path()},
                          {"MESA_SHADER_CACHE_DISABLE", "true"}});
}

struct last_words {
  ~last_words() {
    if (say) say();
  }

  std::function<void()> say;
};

/// Constructed before any driver loads, and so due to be destroyed after their static objects.
last_words oldest;

void report(const fu::array& number) { std::fprintf(stderr, "%d ", number.item<int>()); }

TEST(Exit, AStaticObjectSavesAPendingArray) {
  if (child_role().empty()) {
    const scratch_folder folder;
    const std::filesystem::path file = folder.path() / "last.npy";
    EXPECT_EQ(run_cold(file), "");
    EXPECT_TRUE(holds(fu::load(file), {2, 4, 6}));
    return;
  }
  const fu::array x = stored(fu::asarray({3.F, 1.F, 2.F}) + 0);
  oldest.say = [x] { fu::save(child_role(), sort(x) * 2); };
}

TEST(Exit, HandlersAndDestructorsComputeInTheirUsualOrder) {
  if (child_role().empty()) {
    EXPECT_EQ(run_cold("reporter"), "1 2 3 4 1000 ");
    return;
  }
  ASSERT_EQ(std::atexit([] { report(fu::full({}, 4)); }), 0);
  const fu::array x = stored(fu::ones({1000}));
  static const last_words newer{[x] { report(max(x) * 3); }};
  ASSERT_EQ(std::atexit([] { report(fu::full({}, 2)); }), 0);
  thread_local const last_words of_this_thread{[x] { report(min(x)); }};
  oldest.say = [x] { report(matmul(x, x)); };
}

TEST(Exit, MayBeWhenADeviceIsFirstUsed) {
  if (child_role().empty()) {
    EXPECT_EQ(run_cold("latecomer"), "45 ");
    return;
  }
  oldest.say = [] { report(sum(fu::arange(10))); };
}

TEST(Exit, WaitsForAKernelThatTheDriverIsStillCompiling) {
  if (child_role().empty()) {
    EXPECT_EQ(run_cold("leaver"), "");
    return;
  }
  const fu::array x = stored(fu::ones({1000}));
  EXPECT_EQ(sum(x).item<float>(), 1000);
  fu::eval(exp(x));
  oldest.say = [x] { fu::eval(log(x)); };
}

TEST(Exit, StopsAThreadThatIsStillAtWork) {
  if (child_role().empty()) {
    EXPECT_EQ(run_cold("deserter"), "");
    return;
  }
  static std::atomic<bool> has_begun = false;
  std::thread([] {
    for (fu::array x = fu::ones({1000});; x = sin(x)) {
      sum(x).item<float>();
      fu::eval(x);
      has_begun = true;
    }
  }).detach();
  while (!has_begun) usleep(1000);
}

}  // namespace
}  // namespace fusile_test
