#include <gmock/gmock.h>

#include <fusile/fusile.hpp>

#include "dry_device.hpp"
#include "ops/nodes.hpp"
#include "plan/schedule.hpp"

namespace fusile_test {
namespace {

namespace fu = fusile;
using testing::ElementsAre;
using testing::SizeIs;

class Plan : public testing::Test {
 protected:
  fu::array data(const fu::shape& lengths) const {
    fu::array values = fu::zeros(lengths, where);
    fu::eval(values);
    return values;
  }

  template <class... Arrays>
  static std::vector<fu::plan::step> steps(const Arrays&... arrays) {
    const std::vector roots{arrays.state().values.source...};
    fu::plan::topological_order order;
    order.list(roots);
    return fu::plan::make_schedule(order).steps;
  }

  template <class... Arrays>
  static std::vector<std::string> summaries(const Arrays&... arrays) {
    std::vector<std::string> lines;
    for (const fu::plan::step& next : steps(arrays...)) lines.push_back(summary(next));
    return lines;
  }

  static fu::array costly(const fu::array& x) { return sin(x) * cos(x); }
  static fu::array head(const fu::array& x) { return x.slice({fu::range(0, -1)}); }
  static fu::array tail(const fu::array& x) { return x.slice({fu::range(1, {})}); }

  fu::device where = dry_device();
};

TEST_F(Plan, MergesAxesThatAllAccessesWalkAsOne) {
  EXPECT_THAT(summaries(data({2, 3, 4}) + data({2, 3, 4})),
              ElementsAre("map (24): 2 reads, 1 write"));
  EXPECT_THAT(summaries(data({2, 3, 4}) + data({4})), ElementsAre("map (6, 4): 2 reads, 1 write"));
}

TEST_F(Plan, ExactFoldsFollowTheOrderInMemory) {
  const fu::array x = data({10, 20});
  EXPECT_THAT(summaries(max(transpose(x))), ElementsAre("reduce (1, 200) to (1): 1 read, 1 write"));
  EXPECT_TRUE(steps(max(x, {0})).at(0).first_fold()->runs_along_kept);
  EXPECT_FALSE(steps(max(transpose(x), {0})).at(0).first_fold()->runs_along_kept);
}

TEST_F(Plan, FoldsThatRoundKeepTheirAxes) {
  const fu::array x = data({10, 20});
  EXPECT_THAT(summaries(sum(transpose(x))),
              ElementsAre("reduce (1, 20, 10) to (1): 1 read, 1 write"));
}

TEST_F(Plan, RowsThatFitACacheGoThroughAllTheirStagesInOneStep) {
  const auto softmax = [](const fu::array& x, int axis) {
    const fu::array powers = exp(x - max(x, {axis}, fu::keepdims));
    return powers / sum(powers, {axis}, fu::keepdims);
  };
  EXPECT_THAT(summaries(softmax(data({100, 50}), 1)),
              ElementsAre("rows (100, 50) in 3 stages: 1 read, 3 writes"));
  EXPECT_THAT(summaries(softmax(data({100, 50}), 0)), SizeIs(3));
  EXPECT_THAT(summaries(softmax(data({2, 100'000}), 1)), SizeIs(3));

  const fu::array square = data({50, 50});
  EXPECT_THAT(summaries(square - sum(square, {1})), SizeIs(2));
}

TEST_F(Plan, ResultsThatBuildOnEachOtherShareAStep) {
  const fu::array a = data({100}) * 2;
  EXPECT_THAT(summaries(a, a + 1), ElementsAre("map (100): 1 read, 2 writes"));
  EXPECT_THAT(summaries(a, flip(a) + 1), SizeIs(2));
}

TEST_F(Plan, StandardisingTakesTwoPasses) {
  const fu::array x = data({100, 8});
  EXPECT_THAT(
      summaries((x - mean(x, {0})) / stddev(x, {0})),
      ElementsAre("reduce (8, 100) to (8): 1 read, 2 writes", "map (100, 8): 3 reads, 1 write"));
}

TEST_F(Plan, RecomputesCheapValuesAndStoresCostlyOnes) {
  const fu::array x = data({100'000});
  const fu::array cheap = x * 2;
  const fu::array dear = costly(x);
  EXPECT_THAT(summaries(cheap - mean(cheap)), SizeIs(2));
  EXPECT_THAT(summaries(dear - mean(dear)), SizeIs(3));
  EXPECT_THAT(summaries(sum(dear), max(dear)), SizeIs(1));
}

TEST_F(Plan, StoresAComputedStencilInput) {
  const fu::array x = data({100});
  const fu::array y = x * 2;
  EXPECT_THAT(summaries(tail(x) - head(x)), SizeIs(1));
  EXPECT_THAT(summaries(tail(y) - head(y)), SizeIs(2));
}

TEST_F(Plan, StoresCostlyWorkUnderABroadcast) {
  EXPECT_THAT(summaries(data({100, 8}) * costly(data({8}))), SizeIs(2));
  EXPECT_THAT(summaries(data({100, 8}) * (data({8}) + 1)), SizeIs(1));
}

TEST_F(Plan, NeverStoresWhatIsFarLargerThanItsInputs) {
  const fu::array pairs = costly(data({4000, 1}) - data({4000}));
  EXPECT_THAT(summaries(sum(pairs, {0}), sum(pairs, {1})), SizeIs(2));
  EXPECT_THAT(summaries(sum(pairs.reshape({-1}))), SizeIs(1));
}

TEST_F(Plan, StoresCostlyWorkThatIsWantedAgain) {
  const fu::array dear = costly(data({100}));
  fu::eval(sum(dear));
  EXPECT_THAT(summaries(max(dear)), SizeIs(2));
}

TEST_F(Plan, WritesInPlaceOnlyOverDeadElementsAtTheSameCoordinates) {
  const auto is_in_place = [](const fu::array& result) {
    return steps(result).back().outputs.at(0).reuses.has_value();
  };
  const fu::array kept = data({100});
  const fu::array from_kept = kept * 2;
  const fu::array from_dead = data({100}) * 2;
  const fu::array reversed = flip(data({100})) * 2;
  const fu::array widened = data({100}).astype(fu::f64);
  EXPECT_FALSE(is_in_place(from_kept));
  EXPECT_TRUE(is_in_place(from_dead));
  EXPECT_FALSE(is_in_place(reversed));
  EXPECT_FALSE(is_in_place(widened));
}

TEST_F(Plan, AnUpdateCopiesTheArrayOnlyIfOthersStillReadIt) {
  fu::array x = data({100, 8});
  x.set({0}, x.slice({1}));
  EXPECT_THAT(summaries(x), ElementsAre("map (8): 1 read, 1 write", "map (8): 1 read, 1 write"));

  const fu::array shared = data({100, 8});
  fu::array y = shared;
  y.set({0}, 1);
  EXPECT_THAT(summaries(y), ElementsAre("map (800): 1 read, 1 write", "map (8): 0 reads, 1 write"));
}

TEST_F(Plan, SplitsWorkThatPassesAKernelsParameters) {
  const fu::array x = data({1000});
  fu::array total = x.slice({fu::range(0, 100)});
  for (int shift = 1; shift < 290; ++shift) total += x.slice({fu::range(shift, shift + 100)});
  const auto planned = steps(total);
  EXPECT_THAT(planned, SizeIs(2));
  EXPECT_THAT(planned, testing::Each(testing::Truly(fu::plan::fits_one_kernel)));
  fu::eval(total);
}

}  // namespace
}  // namespace fusile_test
