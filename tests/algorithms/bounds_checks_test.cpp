#include "checks.hpp"

namespace fusile_test {
namespace {

class BoundsChecks : public testing::Test {
 protected:
  const fu::array x = fu::asarray({10, 20, 30});
  const fu::array indices = fu::asarray({2, 7, 0, 1});
};

TEST_F(BoundsChecks, TakeNoKernelOfTheirOwn) {
  const fu::array good = fu::asarray({2, 1, 0, 1});
  EXPECT_EQ(cost_of([&] { EXPECT_TRUE(holds(take(x, good), {30, 20, 10, 20})); }).launches, 1U);
  EXPECT_EQ(cost_of([&] { EXPECT_EQ(sum(take(x, good)).item<int>(), 80); }).launches, 1U);
  EXPECT_EQ(cost_of([&] { EXPECT_ERROR(sum(take(x, indices)).item(), "take: index 7"); }).launches,
            1U);
  EXPECT_EQ(cost_of([&] {
              EXPECT_ERROR(cumulative_sum(take(x, indices)).to_vector<int>(), "index 7");
            }).launches,
            1U);
}

TEST_F(BoundsChecks, PassOverWhatIsNotRead) {
  const fu::array taken = take(x, indices);
  EXPECT_TRUE(holds(where(indices < 3, taken, -1), {30, -1, 10, 20}));
  EXPECT_TRUE(holds(taken.slice({fu::range(2, {})}), {10, 20}));
  EXPECT_EQ(sum(taken.slice({fu::range({}, {}, 2)}) * 2).item<int>(), 80);
  EXPECT_TRUE(holds(filter(taken, indices != 7), {30, 10, 20}));
  const auto if_valid = [](auto index, auto value) {
    return fu::if_else(index < 3, [&] { return value; }, [] { return 0; });
  };
  EXPECT_TRUE(holds(fu::map<int>(if_valid, indices, taken), {30, 0, 10, 20}));

  EXPECT_ERROR(taken.to_vector<int>(), "take: index 7 is out of range for length 3");
  EXPECT_ERROR(taken.slice({1}).item(), "index 7");
  EXPECT_ERROR(where(indices > 1, taken, -1).to_vector<int>(), "index 7");
  EXPECT_EQ(taken.slice({0}).item<int>(), 30);
}

TEST_F(BoundsChecks, FollowRowsThroughViews) {
  const fu::array rows = take(fu::arange(6).reshape({3, 2}), indices, 0);
  EXPECT_TRUE(holds(where(expand_dims(indices, 1) < 3, rows, 9), {4, 5, 9, 9, 0, 1, 2, 3}));
  EXPECT_TRUE(holds(transpose(rows).slice({fu::range(), 3}), {2, 3}));
  EXPECT_ERROR(transpose(rows).slice({0}).to_vector<int>(), "index 7");
}

TEST_F(BoundsChecks, OneStepKeepsItsResultsApart) {
  const fu::array bad = take(x, indices);
  const fu::array good = take(x, indices % 3);
  EXPECT_EQ(cost_of([&] { fu::eval(bad, good); }).launches, 1U);
  EXPECT_TRUE(holds(good, {30, 20, 10, 20}));
  EXPECT_ERROR(bad.to_vector<int>(), "index 7");
}

TEST_F(BoundsChecks, NoneOfManyFailuresEscapes) {
  constexpr int count = 20;
  fu::array total = fu::zeros({count}, fu::i32);
  for (int bad = 0; bad < count; ++bad) {
    total = total + take(x, where(fu::arange(count) == bad, 7, 0));
  }
  for (int bad = 0; bad < count; ++bad) EXPECT_ERROR(total.slice({bad}).item(), "index 7");
}

TEST_F(BoundsChecks, OutlastALongChainOfSelections) {
  const auto chain = [](fu::array y, const fu::array& mask) {
    for (int turn = 0; turn < 20'000; ++turn) y = where(mask, y + 1, 0);
    return y;
  };
  const fu::array mask = fu::asarray({true, true, false, true});
  EXPECT_TRUE(holds(chain(take(x, indices % 3), mask), {20'030, 20'020, 0, 20'020}));
  const fu::array spoiled = chain(take(x, indices), mask);
  EXPECT_ERROR(spoiled.to_vector<int>(), "index 7");
}

TEST_F(BoundsChecks, NameAnIndexOfAnySize) {
  for (const std::int64_t index : {3L, -4L, 1L << 32, -(1L << 32), (1L << 40) + 5, INT64_MIN}) {
    EXPECT_ERROR(take(x, fu::asarray(std::vector{0L, index})).to_vector<int>(),
                 "index " + std::to_string(index) + " is");
  }
  EXPECT_ERROR(take(x, fu::arange(100'000)).to_vector<int>(), "index 99999 is");
}

}  // namespace
}  // namespace fusile_test
