#include <future>
#include <latch>
#include <optional>
#include <stdexcept>

#include "checks.hpp"

namespace fusile_test {
namespace {

constexpr auto difference = [](auto a, auto b) { return a - b; };

TEST(Map, Broadcasts) {
  const fu::array column = upload({fu::i32, {2, 1}, {10, 20}});
  EXPECT_TRUE(matches(fu::map<int>(difference, column, flip(fu::asarray({1, 2, 3}))),
                      {fu::i32, {2, 3}, {7, 8, 9, 17, 18, 19}}));
  EXPECT_TRUE(matches(fu::map<int, float>(difference, fu::asarray(1), fu::asarray(0.5F)),
                      {fu::f32, {}, {0.5}}));
  EXPECT_TRUE(matches(fu::map<int, float>(difference, column, fu::zeros({0})), {fu::f32, {2, 0}}));
}

TEST(Map, ATupleGivesArraysFromOneKernel) {
  const fu::array x = fu::asarray({-1.5F, 2.F});
  const auto [same, nested, again] = fu::map<float>(
      [](auto v) { return fu::make_tuple(v, std::pair(v > 0, fu::cast<int>(v)), v); }, x);
  const std::vector<expectation> results{{"same", same, download(x)},
                                         {"mask", nested.first, listed(fu::boolean, {0, 1})},
                                         {"whole", nested.second, listed(fu::i32, {-1, 2})},
                                         {"again", again, download(x)}};
  EXPECT_EQ(cost_of([&] { expect_all(results); }).launches, 1);
}

TEST(Map, TheArraysOfATupleMayBeUsedApart) {
  const auto [low, high] =
      fu::map<int>([](auto v) { return std::pair(v % 10, v / 10); }, fu::asarray({12, 34}));
  EXPECT_TRUE(holds(sum(high), {4}));
  EXPECT_TRUE(holds(low + flip(high), {5, 5}));
  EXPECT_TRUE(holds(low, {2, 4}));
  EXPECT_TRUE(holds(high, {1, 3}));
}

TEST(Map, FusesWithWhatFeedsAndFollowsIt) {
  constexpr int size = 1 << 20;
  const fu::array x = stored(fu::ones({size}));
  const auto f = [](auto a, auto b) { return fu::where(a > b, a, b * b); };
  const cost spent = cost_of([&] {
    const fu::array halved =
        fu::map<float>([](auto v) { return v / 2; }, fu::map<float>(f, x, x + 1));
    EXPECT_TRUE(holds(sum(halved + 1), {3 * size}));
  });
  EXPECT_LE(spent.launches, 2);
  EXPECT_LT(spent.extra_bytes, size / 8);
}

TEST(Map, ChangedCapturesCompileNothingEvenWhenEqual) {
  const fu::array x = fu::asarray({1.F, 2.F});
  const auto line = [&](float a, float b) {
    return fu::map<float>([=](auto v) { return a * v + b; }, x);
  };
  EXPECT_TRUE(holds(line(2, 2), {4, 6}));
  fu::reset_counters();
  EXPECT_TRUE(holds(line(1, 0), {1, 2}));
  EXPECT_TRUE(holds(line(-3, 5), {2, -1}));
  EXPECT_EQ(fu::counters().kernels_compiled, 0);
}

TEST(Map, HundredsOfCapturesOfMixedWidthsCompileOnce) {
  const fu::array x = fu::arange(2);
  const auto shifted = [&](int seed) {
    const std::int64_t wide = seed * (std::int64_t{1} << 33);
    const auto add_all = [&](auto v) {
      for (int turn = 0; turn < 151; ++turn) {
        v = v + fu::expr<std::int8_t>(-seed) + wide + fu::expr<int>(seed * turn);
      }
      return v;
    };
    const std::int64_t total = 151 * (wide + 74 * seed);
    EXPECT_THAT(fu::map<std::int64_t>(add_all, x).to_vector<std::int64_t>(),
                testing::ElementsAre(total, total + 1));
  };
  shifted(3);
  fu::reset_counters();
  shifted(-5);
  EXPECT_EQ(fu::counters().kernels_compiled, 0);
}

TEST(Map, MoreHostNumbersThanAKernelHasParameters) {
  const auto unrolled = [](auto v) {
    for (int term = 1; term <= 1000; ++term) v += term;
    return v;
  };
  const fu::array once = fu::map<int>(unrolled, fu::asarray({0, 1}));
  EXPECT_TRUE(holds(fu::map<int>(unrolled, once), {1'001'000, 1'001'001}));
}

TEST(Map, BadInputsAreErrors) {
  const fu::array x = fu::asarray({1.F, 2.F});
  EXPECT_ERROR(fu::map<float>(difference, x, fu::asarray({1, 2})), "map", "i32", "f32");
  EXPECT_ERROR(fu::map<float>(difference, x.astype(fu::f16), x), "map", "f16", "astype");
  EXPECT_ERROR(fu::map<float>(difference, x, fu::ones({3})), "map", "(2)", "(3)");
  EXPECT_THROW(fu::map<float>(difference, x, fu::array()), fu::error);
  EXPECT_TRUE(holds(fu::map<float>(difference, x, x), {0, 0}));
}

TEST(Map, DevicesDoNotMix) {
  const fu::array here = fu::asarray({1});
  if (here.device().id() == "cpu") GTEST_SKIP() << "needs a default device other than cpu";
  const fu::array there = here.to(fu::device("cpu"));
  EXPECT_ERROR(fu::map<int>(difference, here, there), "map", here.device().id(), "cpu");
  EXPECT_ERROR(fu::map<int>([t = there.view<int>()](auto i) { return t[i]; }, here), "map", "cpu");
}

TEST(Tracing, AValueThatEscapesItsFunctionIsAnError) {
  const fu::array x = fu::asarray({1});
  std::optional<fu::expr<int>> kept;
  fu::map<int>([&](auto v) { return kept.emplace(v); }, x);
  EXPECT_ERROR(*kept + 1, "outside a traced function");
  EXPECT_ERROR(fu::map<int>([&](auto v) { return v + *kept; }, x), "map", "escaped");
  EXPECT_ERROR(fu::map<int>([&](auto) { return *kept; }, x), "map", "escaped");
}

TEST(Tracing, TheFunctionsOwnExceptionPassesThrough) {
  const auto refuses = [](auto) -> int { throw std::logic_error("refused"); };
  EXPECT_THROW(fu::map<int>(refuses, fu::asarray({1})), std::logic_error);
  EXPECT_ERROR(fu::expr<int>(1), "outside a traced function");
}

TEST(Tracing, Nests) {
  const fu::array x = fu::asarray({0, 1, 2});
  const auto looks_up_squares = [&](auto i) {
    const auto mirrored = 2 - i;
    const fu::array squares = fu::map<int>([](auto v) { return v * v; }, x);
    return squares.view<int>()[mirrored] + sum(squares).item<int>();
  };
  EXPECT_TRUE(holds(fu::map<int>(looks_up_squares, x), {9, 6, 5}));

  const auto lends_its_argument = [&](auto outer) {
    fu::map<int>([&](auto inner) { return inner + outer; }, x);
    return outer;
  };
  EXPECT_ERROR(fu::map<int>(lends_its_argument, x), "map", "escaped");
}

TEST(Tracing, ThreadsTraceAtTheSameTime) {
  constexpr int count = 4;
  const fu::array x = fu::asarray({1, 2});
  std::latch all_tracing(count);
  const auto work = [&](int thread) {
    const auto f = [&](auto v) {
      const auto scaled = v * thread;
      all_tracing.arrive_and_wait();
      return scaled + 1;
    };
    EXPECT_TRUE(holds(fu::map<int>(f, x), {thread + 1.L, 2.L * thread + 1}));
  };
  std::vector<std::future<void>> threads(count);
  for (int t = 0; t < count; ++t) threads[t] = std::async(std::launch::async, work, t);
  for (auto& thread : threads) thread.get();
}

TEST(Tracing, TakesAndGivesNestedElements) {
  using row = std::tuple<int, std::pair<float, bool>>;
  const auto recorded = fu::detail::trace<row, float>("test", [](auto first, auto second) {
    const auto [count, part] = first;
    return std::pair(std::tuple(part.first * second), fu::where(part.second, count, -1));
  });
  static_assert(std::is_same_v<decltype(recorded)::result, std::pair<std::tuple<float>, int>>);
  const fu::detail::columns leaves =
      fu::detail::map(*recorded.function,
                      {fu::asarray({5, 6}), fu::asarray({2.F, 3.F}), fu::asarray({true, false}),
                       fu::asarray({10.F, 100.F})},
                      fu::detail::leaf_types<std::tuple<row, float>>());
  ASSERT_EQ(leaves.size(), 2);
  expect_all({{"first", leaves[0], listed(fu::f32, {20, 300})},
              {"second", leaves[1], listed(fu::i32, {5, -1})}});
}

}  // namespace
}  // namespace fusile_test
