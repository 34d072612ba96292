#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <list>

#include <fusile/fusile.hpp>

#include "dry_device.hpp"
#include "forwarding_driver.hpp"
#include "gpu/pacer.hpp"
#include "runtime/device.hpp"

// Every clock here is made up, so nothing depends on how fast the tests run.
namespace fusile_test {
namespace {

namespace fu = fusile;

using time_point = std::chrono::steady_clock::time_point;

time_point after(double seconds) {
  return time_point(
      std::chrono::duration_cast<time_point::duration>(std::chrono::duration<double>(seconds)));
}

/// A GPU that runs nothing, and counts the time that its workgroups would take.
class simulated_gpu final : public dry_driver {
 public:
  struct totals {
    std::uint64_t groups = 0;
    int pieces = 0;
    int waits = 0;
    double seconds = 0;
    double longest_submission = 0;
  };

  /// It runs `resident` groups at once, and admits to `parallel`.
  simulated_gpu(std::uint64_t parallel, double resident) : resident_(resident) {
    facts.parallel_groups = parallel;
  }

  /// What has happened since the last call.
  totals take_totals() {
    flush();
    return std::exchange(totals_, {});
  }

  gpu::device_traits traits() const override { return facts; }
  time_point now() const override { return after(clock_); }

  void launch(const runtime::kernel& /*code*/, std::uint64_t groups,
              std::span<const std::uint64_t> parameters) override {
    if (++totals_.pieces == refused_piece) throw fu::out_of_memory("no room for this piece");
    EXPECT_LE(groups, facts.max_groups);
    const std::uint64_t run = parameters[gpu::run_groups_word];
    double sum = 0;
    double longest = 0;
    for (std::uint64_t i = 0; i < groups; ++i) {
      const std::uint64_t number = parameters[gpu::first_group_word] + i;
      const std::uint64_t sampled = number * gpu::sampling_stride % gpu::sampled_runs * run;
      const double seconds = group_seconds(
          number < gpu::sampled_runs * run ? sampled + number / gpu::sampled_runs : number);
      sum += seconds;
      longest = std::max(longest, seconds);
    }
    totals_.groups += groups;
    submission_ += std::max(sum / resident_, longest);
  }

  void flush() override {
    totals_.longest_submission = std::max(totals_.longest_submission, submission_);
    totals_.seconds += submission_;
    clock_ += std::exchange(submission_, 0);
  }

  void wait() override {
    flush();
    clock_ += 20e-6;
    ++totals_.waits;
  }

  gpu::device_traits facts{.may_have_watchdog = true};
  std::function<double(std::uint64_t group)> group_seconds;
  int refused_piece = 0;

 private:
  double resident_;
  double clock_ = 0;
  double submission_ = 0;
  totals totals_;
};

class Pacing : public testing::Test {
 protected:
  void use_laptop() { use(std::make_unique<simulated_gpu>(8, 12)); }
  void use_server() { use(std::make_unique<simulated_gpu>(132, 1056)); }
  void each_group_takes(double seconds) {
    gpu->group_seconds = [=](std::uint64_t /*group*/) { return seconds; };
  }

  simulated_gpu::totals run(const fu::array& result) const {
    fu::eval(result);
    return gpu->take_totals();
  }

  /// One kernel of 512 elements a group, which runs a traced loop.
  fu::array looped(std::int64_t groups, int turns) const {
    const auto walk = [=](fu::expr<float> x) {
      return fu::for_loop(0, turns, x, [](auto /*turn*/, auto y) { return y * y - 1; });
    };
    return fu::map<float>(walk, fu::arange(512 * groups, fu::f32, *where));
  }

  simulated_gpu* gpu = nullptr;
  std::optional<fu::device> where;

 private:
  void use(std::unique_ptr<simulated_gpu> made) {
    gpu = made.get();
    where = dry_device(std::move(made));
  }
};

TEST_F(Pacing, CutsALongProductIntoSlices) {
  use_laptop();
  each_group_takes(0);
  const fu::array square = fu::arange(4096 * 4096, fu::f64, *where).reshape({4096, 4096}) * 2;
  run(square);
  each_group_takes(0.04);
  const auto totals = run(matmul(square, square));
  EXPECT_GT(totals.seconds, 2);
  EXPECT_LT(totals.longest_submission, 0.3);
  EXPECT_LT(totals.seconds, 1.05 * 0.04 * totals.groups / 12);
}

TEST_F(Pacing, CountsALaunchOnceInHoweverManyPieces) {
  use_laptop();
  each_group_takes(0.01);
  fu::reset_counters();
  const auto totals = run(looped(10'000, 100));
  EXPECT_EQ(totals.groups, 10'000);
  EXPECT_GT(totals.pieces, 30);
  EXPECT_EQ(fu::counters().kernels_launched, 1);
}

TEST_F(Pacing, SharesASubmissionOnlyAmongLaunchesThatFit) {
  use_laptop();
  each_group_takes(0.004);
  // Arrays of different lengths take a launch each.
  std::vector<fu::array> results;
  const auto run_many = [&] {
    results.clear();
    for (int i = 0; i < 100; ++i) results.push_back(fu::arange(200'000 + i, fu::f32, *where) * 2);
    fu::eval(results);
    return gpu->take_totals();
  };
  run_many();
  const auto totals = run_many();
  EXPECT_EQ(totals.pieces, 100);
  EXPECT_GT(totals.seconds, 2);
  EXPECT_LT(totals.longest_submission, 0.3);
}

TEST_F(Pacing, SamplesAllOfAnImageWhoseMiddleIsDear) {
  use_laptop();
  gpu->group_seconds = [](std::uint64_t group) { return group / 8192 == 3 ? 0.02 : 1e-6; };
  const auto totals = run(looped(65'536, 100'000));
  EXPECT_GT(totals.seconds, 10);
  EXPECT_LT(totals.longest_submission, 1);
}

TEST_F(Pacing, ForeseesThatALargerBoundMakesALoopLonger) {
  use_laptop();
  each_group_takes(1e-5);
  run(looped(10'000, 100));
  EXPECT_EQ(run(looped(10'000, 100)).pieces, 1);
  each_group_takes(1e-2);
  const auto totals = run(looped(10'000, 100'000));
  EXPECT_GT(totals.seconds, 8);
  EXPECT_LT(totals.longest_submission, 0.3);
}

TEST_F(Pacing, FollowsALoopWhoseDataGetDearer) {
  use_laptop();
  simulated_gpu::totals totals;
  double longest = 0;
  for (int frame = 0; frame < 70; ++frame) {
    each_group_takes(1e-4 * std::pow(1.1, frame));
    totals = run(looped(1000, 100));
    longest = std::max(longest, totals.longest_submission);
  }
  EXPECT_GT(totals.seconds, 4);
  EXPECT_LT(longest, 0.6);
}

TEST_F(Pacing, SoonLeavesAFastDeviceAlone) {
  use_server();
  each_group_takes(5e-6);
  const auto doubled = [&] { return fu::arange(1 << 28, fu::f32, *where) * 2; };
  EXPECT_LE(run(doubled()).pieces, 3);
  for (int turn = 0; turn < 100; ++turn) {
    const auto totals = run(doubled());
    ASSERT_EQ(totals.pieces, 1);
    ASSERT_EQ(totals.waits, 0);
  }
}

TEST_F(Pacing, KeepsADeviceFullWhereOneGroupOutlastsASlice) {
  use_server();
  each_group_takes(0.5);
  for (int turn = 0; turn < 4; ++turn) run(looped(1000, 100));
  EXPECT_EQ(run(looped(1000, 100)).pieces, 1);
}

TEST_F(Pacing, OnlyRespectsTheGridsLimitWithoutAWatchdog) {
  use_laptop();
  gpu->facts = {.max_groups = 65'535};
  each_group_takes(1);
  run(looped(1, 100));
  const auto totals = run(looped(100'000, 100));
  EXPECT_EQ(totals.groups, 100'000);
  EXPECT_EQ(totals.pieces, 2);
  EXPECT_EQ(totals.waits, 0);
}

TEST_F(Pacing, RepeatsNoGroupAfterRunningOutOfMemory) {
  use_laptop();
  each_group_takes(0.01);
  gpu->refused_piece = 3;
  EXPECT_EQ(run(looped(1000, 100)).groups, 1000);
}

TEST_F(Pacing, TakesItsSliceFromTheEnvironment) {
  const auto pieces_with = [&](const char* slice) {
    setenv("FUSILE_TIME_SLICE", slice, 1);
    use_laptop();
    each_group_takes(0.001);
    return run(looped(12'000, 100)).pieces;
  };
  EXPECT_EQ(pieces_with("0"), 1);
  EXPECT_GT(pieces_with("10"), 5 * pieces_with("200"));
  EXPECT_THAT([&] { pieces_with("2s"); },
              testing::ThrowsMessage<fu::error>(testing::HasSubstr("FUSILE_TIME_SLICE is \"2s\"")));
  unsetenv("FUSILE_TIME_SLICE");
}

/// Lavapipe, with a clock by which every group takes as long as a slice.
class slow_lavapipe final : public forwarding_driver {
 public:
  explicit slow_lavapipe(bool has_watchdog) : has_watchdog_(has_watchdog) {}

  gpu::device_traits traits() const override {
    gpu::device_traits facts = forwarding_driver::traits();
    facts.parallel_groups = 3;
    facts.may_have_watchdog = has_watchdog_;
    return facts;
  }
  time_point now() const override { return after(0.1 * static_cast<double>(groups_)); }
  void launch(const runtime::kernel& code, std::uint64_t groups,
              std::span<const std::uint64_t> parameters) override {
    groups_ += groups;
    ++pieces;
    forwarding_driver::launch(code, groups, parameters);
  }

  int pieces = 0;

 private:
  bool has_watchdog_;
  std::uint64_t groups_ = 0;
};

/// One of each kind of kernel.
std::vector<std::function<fu::array(const fu::array&)>> kinds_of_work() {
  using fu::array;
  const auto orbit = [](fu::expr<float> x) {
    return fu::for_loop(0, fu::cast<int>(x * 9), x,
                        [](auto /*turn*/, auto y) { return y * y - 1; });
  };
  const auto square = [](const array& x) { return x.reshape({320, 320}); };
  return {[=](const array& x) { return fu::map<float>(orbit, x); },
          [=](const array& x) { return square(x) + transpose(square(x)); },
          [](const array& x) { return sum(x); },
          [=](const array& x) { return square(x) / sum(square(x), {1}).reshape({320, 1}); },
          [](const array& x) { return cumulative_sum(x); },
          [](const array& x) { return bincount((x * 100).astype(fu::i32)); },
          [](const array& x) { return fu::sort(x); },
          [=](const array& x) { return matmul(square(x), square(x)); }};
}

TEST(PacedLaunches, GiveTheSameBits) {
  if (std::ranges::count(fu::devices(), "c0", &fu::device::id) == 0) {
    GTEST_SKIP() << "there is no lavapipe";
  }
  static auto& states = *new std::list<runtime::device>;
  const auto data_on = [](slow_lavapipe* driver) {
    const auto open = [=] { return gpu::make_engine(std::unique_ptr<gpu::driver>(driver)); };
    const fu::device made(
        states.emplace_back(runtime::found_device{.id = "slow", .memory = 1 << 30, .open = open}));
    const fu::array x =
        (fu::arange(320 * 320, fu::i32, made) * 7919 % 10'007).astype(fu::f32) / 10'007;
    fu::eval(x);
    return x;
  };
  auto* const whole = new slow_lavapipe(/*has_watchdog=*/false);
  auto* const cut = new slow_lavapipe(/*has_watchdog=*/true);
  const fu::array plain = data_on(whole);
  setenv("FUSILE_TIME_SLICE", "1", 1);
  const fu::array paced = data_on(cut);
  unsetenv("FUSILE_TIME_SLICE");

  int number = 0;
  for (const auto& work : kinds_of_work()) {
    SCOPED_TRACE(number++);
    const std::vector<double> expected = work(plain).to_vector<double>();
    // Small launches are first timed when their guesses add up to a slice.
    for (int turn = 0; turn < 4; ++turn) {
      whole->pieces = cut->pieces = 0;
      EXPECT_TRUE(work(paced).to_vector<double>() == expected);
    }
    fu::eval(work(plain));
    EXPECT_GT(cut->pieces, whole->pieces);
  }
}

}  // namespace
}  // namespace fusile_test
