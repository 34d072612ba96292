#include <algorithm>
#include <numeric>

#include "checks.hpp"

namespace fusile_test {
namespace {

namespace rolling = fu::rolling;
using fu::array;
using window = std::vector<real>;

real total_of(const window& w) { return std::accumulate(w.begin(), w.end(), 0.L); }
real mean_of(const window& w) { return total_of(w) / w.size(); }
real least_of(const window& w) { return std::ranges::min(w); }
real greatest_of(const window& w) { return std::ranges::max(w); }

real variance_of(const window& w) {
  const real centre = mean_of(w);
  real squares = 0;
  for (const real x : w) squares += (x - centre) * (x - centre);
  return squares / w.size();
}

real median_of(const window& w) {
  window sorted = w;
  std::ranges::sort(sorted);
  return (sorted[(w.size() - 1) / 2] + sorted[w.size() / 2]) / 2;
}

host_array of_windows(const host_array& x, std::int64_t length, std::size_t axis, fu::dtype type,
                      real (*statistic)(const window&)) {
  fu::shape lengths = x.lengths;
  lengths[axis] -= length - 1;
  return tabulate(type, lengths, [&](coordinates at) {
    window w;
    for (; std::ssize(w) < length; ++at[axis]) w.push_back(x.at(at));
    return statistic(w);
  });
}

TEST(Rolling, MatchesEachWindowByItself) {
  const std::vector<std::tuple<fu::dtype, fu::shape, int, int>> cases{
      {fu::f32, {300}, 1, 0},   {fu::f32, {300}, 4, 0},      {fu::f32, {300}, 17, 0},
      {fu::f32, {300}, 100, 0}, {fu::f32, {300}, 300, 0},    {fu::i16, {3, 70}, 20, 1},
      {fu::i16, {70, 3}, 5, 0}, {fu::f64, {2, 50, 3}, 25, 1}};
  for (const auto& [type, lengths, length, axis] : cases) {
    SCOPED_TRACE(to_string(lengths) + " by " + std::to_string(length));
    const host_array given = noise(type, lengths, -50, 50);
    const array x = upload(given);
    const fu::dtype inexact = is_float(type) ? type : fu::f64;
    const auto expected = [&, length = length, axis = axis](fu::dtype result,
                                                            real (*statistic)(const window&)) {
      return of_windows(given, length, axis, result, statistic);
    };
    expect_all({{"sum",
                 rolling::sum(x, length, axis),
                 expected(is_float(type) ? type : fu::i64, total_of),
                 {.any_zero = true}},
                {"mean",
                 rolling::mean(x, length, axis),
                 expected(inexact, mean_of),
                 {.ulps = 1, .any_zero = true}},
                {"min", rolling::min(x, length, axis), expected(type, least_of)},
                {"max", rolling::max(x, length, axis), expected(type, greatest_of)},
                {"variance",
                 rolling::variance(x, length, axis),
                 expected(inexact, variance_of),
                 {.ulps = 16}},
                {"median",
                 rolling::median(x, length, axis),
                 expected(inexact, median_of),
                 {.any_zero = true}}});
  }
}

TEST(Rolling, ANanOrAHugeElementSpoilsOnlyItsOwnWindows) {
  for (const int length : {4, 100}) {
    array x = fu::ones(1000);
    x.set({200}, NAN);
    x.set({600}, 1e30);
    EXPECT_EQ(count_nonzero(rolling::sum(x, length) != length).item<int>(), 2 * length);
    EXPECT_EQ(count_nonzero(rolling::stddev(x, length, -1, 1) != 0).item<int>(), 2 * length);
    EXPECT_EQ(count_nonzero(isnan(rolling::min(x, length))).item<int>(), length);
    EXPECT_EQ(count_nonzero(rolling::median(x, length) != 1).item<int>(), length);
  }
  EXPECT_ERROR(rolling::max(fu::ones(3), 4), "rolling::max: the window is 4", "shape (3)");
  EXPECT_EQ(rolling::median(fu::ones({0, 40}), 20).shape(), fu::shape({0, 21}));
}

TEST(Rolling, CostsTheSameWhateverTheWindow) {
  const array x = stored(fu::arange(1 << 20, fu::f32));
  const cost narrow = cost_of([&] { fu::eval(rolling::max(x, 50)); });
  const cost wide = cost_of([&] { fu::eval(rolling::max(x, 50'000)); });
  EXPECT_EQ(wide.launches, narrow.launches);
  EXPECT_LT(wide.extra_bytes, 14U << 20);

  array medians;
  EXPECT_LT(cost_of([&] { fu::eval(medians = rolling::median(x, 1001)); }).extra_bytes, 12U << 20);
  EXPECT_TRUE(all(medians == x[fu::range(500, -500)]).item<bool>());
}

TEST(SegmentedReduce, TakesSegmentsThatOverlap) {
  const array x = stored(fu::arange(400'000));
  const array begins = fu::asarray({399'000, 0, 7, 1000, 5});
  const array ends = fu::asarray({400'000, 400'000, 7, 300'001, 6});
  const array expected = (ends - begins).astype(fu::i64) * (begins + ends - 1) / 2;
  EXPECT_TRUE(matches(segmented_reduce(x, begins, ends, fu::reduction::sum), download(expected)));
  EXPECT_TRUE(
      holds(segmented_reduce(x.reshape({-1, 2}), begins / 2, ends / 2, fu::reduction::max)[3],
            {299'998, 299'999}));
  EXPECT_ERROR(segmented_reduce(x, begins, ends + 1, fu::reduction::sum).to_vector<double>(),
               "offset 400001 is out of range");
  EXPECT_ERROR(segmented_reduce(x, begins + 1, ends, fu::reduction::sum).to_vector<double>(),
               "segment 2 ends before it begins");
}

}  // namespace
}  // namespace fusile_test
