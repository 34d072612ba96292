#include <numeric>
#include <thread>

#include "checks.hpp"

namespace fusile_test {
namespace {

constexpr std::int64_t length = 1 << 18;
constexpr std::uint64_t array_bytes = length * sizeof(float);

/// A limit of so many bytes beyond those in use, while it lives.
class memory_limit {
 public:
  explicit memory_limit(std::uint64_t room) {
    fu::default_device().set_memory_limit(fu::counters().bytes_in_use + room);
  }
  memory_limit(const memory_limit&) = delete;
  memory_limit& operator=(const memory_limit&) = delete;
  ~memory_limit() { fu::default_device().set_memory_limit(fu::default_device().memory()); }
};

fu::array counted_by_a_loop(const fu::array& start) {
  const auto count = [](auto x) {
    return fu::for_loop(0, 1000, x, [](auto /*turn*/, auto total) { return total + 1; });
  };
  return fu::map<int>(count, start);
}

TEST(Storing, ANamedTracedLoopRunsOnce) {
  const fu::array y = 2 * counted_by_a_loop(fu::arange(1000, fu::i32));
  EXPECT_EQ(max(y).item<int>(), 3998);
  EXPECT_THAT(fu::explain(min(y)), testing::Not(testing::HasSubstr("loop")));
}

TEST(Storing, ATracedLoopThatTwoStepsReadRunsOnce) {
  const fu::array spread = [] {
    const fu::array y = counted_by_a_loop(fu::arange(1000, fu::i32));
    return max(y - min(y));
  }();
  const std::string steps = fu::explain(spread);
  EXPECT_EQ(steps.find("loop_begin"), steps.rfind("loop_begin")) << steps;
  EXPECT_EQ(spread.item<int>(), 999);
}

TEST(Storing, ATracedLoopWorksInPlace) {
  if (on_software_vulkan()) GTEST_SKIP() << "old lavapipe may fault in a loop after it has written";
  fu::array x = stored(fu::zeros(length, fu::i32));
  const cost spent = cost_of([&] { fu::eval(x = counted_by_a_loop(x)); });
  EXPECT_EQ(spent.extra_bytes, 0U);
  EXPECT_EQ(min(x).item<int>(), 1000);
}

TEST(Storing, WhatEveryTurnReadsIsSoonComputedOnlyOnce) {
  fu::random::philox generator(1);
  const fu::array noise = fu::random::normal(generator, length);
  const fu::array ones = fu::ones(length);
  for (int turn = 0; turn < 8; ++turn) sum(noise * turn + ones).item();
  EXPECT_THAT(fu::explain(noise), testing::HasSubstr("nothing to run"));
  EXPECT_THAT(fu::explain(ones), testing::Not(testing::HasSubstr("nothing to run")));
}

TEST(Storing, ASequenceTooLargeForMemoryStaysLazyInALoop) {
  const memory_limit limit(array_bytes / 2);
  fu::array x = fu::arange(length, fu::i32);
  for (int turn = 1; turn <= 6; ++turn) {
    x += 1;
    EXPECT_EQ(min(x).item<int>(), turn);
  }
}

TEST(Storing, WorkThatIsNeverReadIsNotRunForALoopBesideIt) {
  fu::array x = stored(fu::ones(length));
  const cost spent = cost_of([&] {
    for (int turn = 0; turn < 20; ++turn) {
      const fu::array unread = sum(sort(x));
      fu::eval(x += 1);
    }
  });
  EXPECT_EQ(spent.launches, 20U);
}

TEST(Pressure, PendingWorkThatFreesMemoryRunsBeforeAnUploadIsRefused) {
  const std::vector<float> ones(length, 1);
  const memory_limit limit(array_bytes * 3 / 2);
  std::vector<fu::array> totals;
  totals.reserve(5);
  for (int turn = 0; turn < 5; ++turn) totals.push_back(sum(fu::asarray(ones)));
  for (const fu::array& total : totals) EXPECT_EQ(total.item<float>(), length);
}

TEST(Pressure, PendingWorkThatFreesMemoryRunsBeforeAnEvaluationIsRefused) {
  const memory_limit limit(array_bytes * 5 / 2);
  const fu::array total = stored(fu::ones(length)) + stored(fu::full(length, 2.F));
  const fu::array other = stored(fu::full(length, 5.F));
  EXPECT_EQ(sum(total + other).item<float>(), 8 * length);
}

TEST(Pressure, ARunningTotalBesideEvalStaysWithinThreeArrays) {
  const memory_limit limit(array_bytes * 7 / 2);
  fu::array x = fu::zeros(length);
  fu::array total = fu::zeros(length);
  for (int turn = 0; turn < 200; ++turn) {
    x += 1;
    total += x;
    fu::eval(x);
  }
  EXPECT_EQ(max(total).item<float>(), 200 * 201 / 2);
}

TEST(Reserve, TakesItsMemoryAtOnceAndKeepsIt) {
  const fu::device_vector<float> chunk(stored(fu::ones(1000)));
  fu::device_vector<float> v;
  EXPECT_GE(cost_of([&] { v.reserve(length); }).extra_bytes, array_bytes);
  const cost spent = cost_of([&] {
    for (int round = 0; round < 2; ++round) {
      v.clear();
      for (int turn = 0; turn < 20; ++turn) {
        v.insert(v.end(), chunk.begin(), chunk.end());
        fu::transform(v.begin(), v.end(), v.begin(), [](auto x) { return x + 1; });
      }
    }
    EXPECT_EQ(fu::reduce(v.begin(), v.end()), 1000 * (20 + 20 * 21 / 2));
  });
  EXPECT_EQ(v.capacity(), std::size_t{length});
  EXPECT_LT(spent.extra_bytes, array_bytes / 2);

  const memory_limit limit(array_bytes);
  EXPECT_THROW(v.reserve(2 * length), fu::out_of_memory);
  EXPECT_EQ(v.capacity(), std::size_t{length});
}

TEST(Captures, ThousandsOfChangingNumbersCompileOnce) {
  const fu::array x = stored(fu::arange(4, fu::i32));
  const auto weighted = [&](int first) {
    std::vector<int> weights(1500);
    std::iota(weights.begin(), weights.end(), first);
    const auto add_all = [&](auto element) {
      for (const int weight : weights) element = (element ^ weight) + (weight % 2 == 0);
      return element;
    };
    std::vector<int> expected{0, 1, 2, 3};
    for (int& element : expected) element = add_all(element);
    EXPECT_EQ(fu::map<int>(add_all, x).to_vector<int>(), expected);
  };
  weighted(0);
  fu::reset_counters();
  weighted(7);
  EXPECT_EQ(fu::counters().kernels_compiled, 0U);
  EXPECT_EQ(fu::counters().schedules_planned, 0U);
}

TEST(Threads, EachRunsItsOwnLoopOverSharedInputs) {
  const fu::array step = fu::arange(1000, fu::i32) % 3;
  std::vector<int> greatest(3);
  {
    std::vector<std::jthread> threads;
    threads.reserve(greatest.size());
    for (int& result : greatest) {
      threads.emplace_back([&step, &result] {
        fu::array x = fu::zeros(1000, fu::i32);
        fu::array total = x;
        for (int turn = 1; turn <= 1500; ++turn) {
          x += step;
          total += take(x, step);
          if (turn % 700 < 10) max(x).item();
        }
        result = max(total).item<int>();
      });
    }
  }
  EXPECT_THAT(greatest, testing::Each(1500 * 1501));
}

}  // namespace
}  // namespace fusile_test
