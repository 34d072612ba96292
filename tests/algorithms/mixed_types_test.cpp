// An operator sees its operands at their own types, and a value converts straight to its output's.
// tests/compat/differential holds many more mixtures against Thrust.

#include <numeric>

#include "ranges.hpp"

namespace fusile_test {
namespace {

using namespace fu::placeholders;
using testing::ElementsAre;
using longs = fu::device_vector<std::int64_t>;
using floats = fu::device_vector<float>;

constexpr std::int64_t past_32_bits = (std::int64_t{1} << 32) + 1;

TEST(MixedTypes, AFoldDoesNotNarrowItsTerms) {
  const longs v = {past_32_bits, 7};
  const fu::min_op<> smaller;
  EXPECT_EQ(fu::reduce(v.begin(), v.end(), INT32_MAX, fu::min_op<std::int64_t>()), 7);
  EXPECT_EQ(fu::transform_reduce(v.begin(), v.end(), _1, INT32_MAX, smaller), 7);
  EXPECT_EQ(fu::inner_product(v.begin(), v.end(), v.begin(), INT32_MAX, smaller, smaller), 7);
  longs totals(2);
  fu::exclusive_scan(v.begin(), v.end(), totals.begin(), 9, smaller);
  EXPECT_THAT(totals.to_vector(), ElementsAre(9, 9));
}

TEST(MixedTypes, AnInclusiveScanHasTheTypeOfItsOperator) {
  floats v = {0.5, 0.25, 1.5};
  fu::inclusive_scan(v.begin(), v.end(), v.begin(), 0, std::plus<>());
  EXPECT_THAT(v.to_vector(), ElementsAre(0.5, 0.75, 2.25));
}

TEST(MixedTypes, AnIntegerTotalIsConvertedAtEachStep) {
  std::vector<float> terms = sample<float>(40'000, 64);
  for (const float shift : {0.F, -7.5F}) {
    for (float& x : terms) x = x / 4 + shift;
    const floats v = terms;
    // NOLINTNEXTLINE(bugprone-fold-init-type): the narrowing is what is tested.
    const int expected = std::accumulate(terms.begin(), terms.end(), 0);
    EXPECT_EQ(fu::reduce(v.begin(), v.end(), 0, std::plus<>()), expected);
  }
  const longs wide = {past_32_bits, 7};
  EXPECT_EQ(fu::reduce(wide.begin(), wide.end(), 0, fu::max_op<>()), 7);
}

TEST(MixedTypes, MergedValuesConvertStraightToTheOutput) {
  const device_ints keys = {1, 3};
  const floats other_keys = {1.5};
  const device_ints values = {-1, -3};
  const fu::device_vector<unsigned> other_values = {2};
  floats keys_out(3);
  longs out(3);
  fu::merge_by_key(keys.begin(), keys.end(), other_keys.begin(), other_keys.end(), values.begin(),
                   other_values.begin(), keys_out.begin(), out.begin());
  EXPECT_THAT(keys_out.to_vector(), ElementsAre(1, 1.5, 3));
  EXPECT_THAT(out.to_vector(), ElementsAre(-1, 2, -3));
}

TEST(MixedTypes, ASetPairsKeysByTheComparisonAcrossRanges) {
  const device_ints a = {1 << 24, (1 << 24) + 1};
  const floats b = {1 << 24};
  device_ints out(2);
  EXPECT_THAT(until(out, fu::set_difference(a.begin(), a.end(), b.begin(), b.end(), out.begin())),
              ElementsAre((1 << 24) + 1));
}

TEST(MixedTypes, ASearchComparesInTheWiderType) {
  const device_ints whole = {-1, 1, 2};
  EXPECT_EQ(fu::lower_bound(whole.begin(), whole.end(), past_32_bits), whole.end());
  floats v = {1, 1.5, NAN};
  EXPECT_EQ(fu::find(whole.begin(), whole.end(), v[1]), whole.end());
  EXPECT_EQ(fu::equal_range(v.begin(), v.end(), 1.5), std::pair(v.begin() + 1, v.begin() + 2));
}

TEST(MixedTypes, ASequenceIsComputedInTheTypeOfItsStart) {
  device_ints v(3);
  fu::sequence(v.begin(), v.end(), std::uint8_t{254});
  EXPECT_THAT(v.to_vector(), ElementsAre(254, 255, 0));
}

}  // namespace
}  // namespace fusile_test
