#include <algorithm>
#include <cmath>
#include <numeric>

#include <fusile/indexing.hpp>
#include <fusile/ordering.hpp>

#include "samples.hpp"

namespace fusile_test {
namespace {

/// The indices that stably sort each line of `x` along `axis`.
host_array host_argsort(const host_array& x, int axis, bool descending) {
  return tabulate(fu::i64, x.lengths, [&](const coordinates& at) {
    const auto element = [&](std::int64_t index) {
      coordinates moved = at;
      moved[axis] = index;
      return descending ? -x.at(moved) : x.at(moved);
    };
    coordinates order(x.lengths[axis]);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, element);
    return order[at[axis]];
  });
}

TEST(ArraySort, AgreesWithTheHostAtEverySize) {
  for (const int size : sample_sizes) {
    std::vector<int> numbers = sample(size, 1 << 30);
    for (int& number : numbers) number -= 1 << 29;
    const fu::array sorted = fu::sort(fu::asarray(numbers));
    std::ranges::sort(numbers);
    ASSERT_EQ(sorted.to_vector<int>(), numbers) << size;
  }
}

TEST(ArraySort, OrdersEveryTypeWithNanLastInBothDirections) {
  for (const fu::dtype type : all_types()) {
    for (const bool descending : {false, true}) {
      host_array x = listed(type, special_values(type));
      const fu::array sorted = fu::sort(upload(x), 0, descending);
      std::ranges::stable_sort(x.values, [&](real a, real b) {
        return std::isnan(b) ? !std::isnan(a) : (descending ? b < a : a < b);
      });
      EXPECT_TRUE(matches(sorted, x)) << type << (descending ? " descending" : "");
    }
  }
}

TEST(ArraySort, OrdersLongArraysOfBothHalves) {
  for (const fu::dtype type : {fu::f16, fu::bf16, fu::f16}) {
    const fu::array x = stored((sin(fu::arange(100'000).astype(fu::f32)) * 60'000).astype(type));
    const fu::array wide = stored(x.astype(fu::f32));
    EXPECT_TRUE(all(fu::sort(x) == fu::sort(wide)).item<bool>()) << type;
    EXPECT_TRUE(all(fu::argsort(x) == fu::argsort(wide)).item<bool>()) << type;
    EXPECT_TRUE(all(top_k(x, 5).indices == top_k(wide, 5).indices).item<bool>()) << type;
  }
}

TEST(ArraySort, IsStableForZerosAndNan) {
  const fu::array x = upload(listed(fu::f32, {0.0, nan, -0.0, -1, 0.0, -nan, -0.0, inf}));
  EXPECT_TRUE(holds(fu::argsort(x), {3, 0, 2, 4, 6, 7, 1, 5}));
  EXPECT_TRUE(holds(fu::argsort(x, 0, /*descending=*/true), {7, 0, 2, 4, 6, 3, 1, 5}));
  EXPECT_TRUE(holds(fu::sort(x), {-1, 0.0, -0.0, 0.0, -0.0, inf, nan, nan}));
}

TEST(ArraySort, WorksAlongEachAxis) {
  for (const fu::shape& lengths : {fu::shape{3, 20, 17}, fu::shape{1, 9, 1}, fu::shape{2, 0, 3}}) {
    const host_array x = noise(fu::i32, lengths, -5, 5);
    for (const int axis : {0, 1, 2}) {
      const bool descending = axis == 1;
      const fu::array order = fu::argsort(upload(x), axis, descending);
      const fu::array sorted = fu::sort(upload(x), axis - 3, descending);
      EXPECT_TRUE(order.is_contiguous() && sorted.is_contiguous());
      EXPECT_TRUE(matches(order, host_argsort(x, axis, descending))) << lengths << axis;
      EXPECT_TRUE(matches(sorted, download(take_along_axis(upload(x), order, axis))));
    }
  }
}

TEST(ArraySort, TakesViewsAndLeavesItsInput) {
  const fu::array x = fu::asarray({5, 1, 4, 2, 3, 0});
  EXPECT_TRUE(holds(sort(x.slice({fu::range({}, {}, -2)})), {0, 1, 2}));
  EXPECT_TRUE(holds(sort(x), {0, 1, 2, 3, 4, 5}));
  EXPECT_TRUE(holds(x, {5, 1, 4, 2, 3, 0}));
  EXPECT_ERROR(sort(x, 1), "sort: axis 1", "(6)");
}

TEST(TopK, GivesTheBestFirstAndNanLast) {
  const fu::array x = upload(listed(fu::f32, {3, nan, 7, 3, 1, 2, 2, 0})).reshape({2, 4});
  const auto [values, indices] = fu::top_k(x, 2);
  EXPECT_TRUE(matches(values, {fu::f32, {2, 2}, {7, 3, 2, 2}}));
  EXPECT_TRUE(matches(indices, {fu::i64, {2, 2}, {2, 0, 1, 2}}));
  EXPECT_TRUE(holds(fu::top_k(x, 1, 0, /*largest=*/false).values, {1, 2, 2, 0}));
  EXPECT_EQ(fu::top_k(x, 0).indices.shape(), fu::shape({2, 0}));
  EXPECT_ERROR(fu::top_k(x, 5), "top_k", "5", "(2, 4)");
}

TEST(Quantile, InterpolatesAlongAxes) {
  const fu::array x = fu::asarray({10.F, 7.F, 4.F, 3.F, 2.F, 1.F}).reshape({2, 3});
  EXPECT_TRUE(matches(fu::quantile(x, 0.5), {fu::f32, {}, {3.5}}));
  EXPECT_TRUE(matches(fu::quantile(x, 0.5, {0}), {fu::f32, {3}, {6.5, 4.5, 2.5}}));
  EXPECT_TRUE(matches(fu::quantile(x, {0, 0.25, 1}, {1}, fu::keepdims),
                      {fu::f32, {3, 2, 1}, {4, 1, 5.5, 1.5, 10, 3}}));
  EXPECT_ERROR(fu::quantile(x, 1.5), "quantile", "1.5");
  EXPECT_ERROR(fu::quantile(fu::zeros(0), 0.5), "quantile", "no elements");
}

TEST(Quantile, PropagatesNanAndKeepsInfinities) {
  const fu::array x = upload({fu::f32, {2, 3}, {1, nan, 2, inf, 1, inf}});
  EXPECT_TRUE(holds(fu::quantile(x, {0, 0.25, 0.75}, {1}), {nan, 1, nan, inf, nan, inf}));
}

TEST(Quantile, OfIntegersIsF64) {
  EXPECT_TRUE(matches(fu::quantile(fu::asarray({4, 1}), 0.5), {fu::f64, {}, {2.5}}));
}

TEST(Searchsorted, FindsEitherSideWithNanLast) {
  const fu::array sorted = upload(listed(fu::f32, {1, 2, 2, 5, nan}));
  const fu::array sought = upload({fu::f32, {2, 2}, {2, 0, nan, inf}});
  EXPECT_TRUE(matches(searchsorted(sorted, sought), {fu::i64, {2, 2}, {1, 0, 4, 4}}));
  EXPECT_TRUE(holds(searchsorted(sorted, sought, fu::side::right), {3, 0, 5, 4}));
  EXPECT_TRUE(holds(searchsorted(fu::asarray({1, 2, 3}), 2.5F), {2}));
  EXPECT_TRUE(holds(searchsorted(fu::zeros(0), sought), {0, 0, 0, 0}));
  EXPECT_ERROR(searchsorted(fu::asarray(2), 1), "searchsorted", "1-d", "()");
}

TEST(Unique, CountsEachValueAndKeepsEachNan) {
  const fu::array x = upload({fu::f32, {2, 4}, {3, nan, -0.0, 3, 0.0, nan, 1, 3}});
  EXPECT_TRUE(holds(unique_values(x), {-0.0, 1, 3, nan, nan}));
  const auto [values, counts] = unique_counts(x);
  EXPECT_TRUE(holds(values, {-0.0, 1, 3, nan, nan}));
  EXPECT_TRUE(matches(counts, listed(fu::i64, {2, 1, 3, 1, 1})));
  EXPECT_EQ(unique_counts(fu::zeros({0, 2})).counts.shape(), fu::shape(0));
}

}  // namespace
}  // namespace fusile_test
