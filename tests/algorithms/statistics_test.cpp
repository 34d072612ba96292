#include <gmock/gmock.h>

#include <cmath>

#include <fusile/fusile.hpp>

#include "checks.hpp"

namespace {

namespace fu = fusile;
using fusile_test::holds;

constexpr fusile_test::tolerance close{.ulps = 8};

/// A row with a gap, one of gaps alone, and one with none.
fu::array with_gaps() {
  return fu::asarray({4.F, NAN, 1.F, 7.F, NAN, NAN, NAN, NAN, 2.F, 8.F, 4.F, 2.F}).reshape({3, 4});
}

TEST(Statistics, ReductionsSkipNan) {
  const fu::array x = with_gaps();
  EXPECT_TRUE(holds(nansum(x, {1}), {12, 0, 16}));
  EXPECT_TRUE(holds(nanprod(x, {1}), {28, 1, 128}));
  EXPECT_TRUE(holds(nanmean(x, {1}), {4, NAN, 4}, close));
  EXPECT_TRUE(holds(nanvar(x, {1}), {6, NAN, 6}, close));
  EXPECT_TRUE(holds(nanstd(x, {1}, 1), {3, NAN, std::sqrt(8.)}, close));
  EXPECT_TRUE(holds(nanargmax(x, {1}), {3, -1, 1}));
  EXPECT_TRUE(holds(nanargmin(x, {1}), {2, -1, 0}));
  EXPECT_TRUE(holds(nanmedian(x, {1}), {4, NAN, 3}));
  EXPECT_TRUE(holds(nanquantile(x, 0.25, {0}), {2.5, 8, 1.75, 3.25}));
  EXPECT_TRUE(holds(nanmedian(x), {4}));
  EXPECT_TRUE(holds(median(x, {1}), {NAN, NAN, 3}));
  EXPECT_EQ(nanvar(x, {0}, fu::keepdims).shape(), fu::shape({1, 4}));
  EXPECT_EQ(nanmedian(x, {0}, fu::keepdims).shape(), fu::shape({1, 4}));
  EXPECT_ERROR(nanquantile(x, 2), "nanquantile");
}

TEST(Statistics, APositionIsNeverThatOfAGap) {
  EXPECT_TRUE(holds(nanargmax(fu::asarray({NAN, -INFINITY})), {1}));
  EXPECT_TRUE(holds(nanargmin(fu::asarray({NAN, INFINITY})), {1}));
}

TEST(Statistics, IntegersHaveNoGaps) {
  const fu::array x = fu::asarray({3, 1, 8});
  EXPECT_EQ(nansum(x).dtype(), sum(x).dtype());
  EXPECT_TRUE(holds(nanmean(x), {4}, close));
  EXPECT_TRUE(holds(nanmedian(x), {3}));
}

TEST(Statistics, PairsOfVariablesKeepTheirDigitsFarFromZero) {
  const fu::array x =
      fu::asarray({1.F, 2.F, 3.F, 4.F, 2.F, 0.F, 5.F, 5.F, 5.F}).reshape({3, 3}) + 4096;
  EXPECT_TRUE(holds(cov(x), {1, -2, 0, -2, 4, 0, 0, 0, 0}, {.absolute = 1e-5}));
  EXPECT_TRUE(holds(corrcoef(transpose(x), fu::variables::in_columns),
                    {1, -1, NAN, -1, 1, NAN, NAN, NAN, NAN}, close));
}

}  // namespace
