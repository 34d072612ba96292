#include <algorithm>
#include <cmath>
#include <numeric>

#include <fusile/fusile.hpp>

#include "samples.hpp"

// Sorting and selecting along rows, at the sizes at which each has a method of its own.
namespace fusile_test {
namespace {

/// With many ties and, for floats, both zeros, infinities and NaN.
host_array tied_rows(fu::dtype type, const fu::shape& lengths, bool has_nan = true) {
  host_array x = noise(type, lengths, fu::is_unsigned_integer(type) ? 0 : -120, 120);
  const std::array<real, 4> special{-0.0L, inf, -inf, has_nan ? nan : 0};
  for (std::size_t i = 0; fu::is_float(type) && i < x.values.size(); i += 97) {
    x.values[i] = special[i % special.size()];
  }
  return x;
}

/// The first `k` columns of each row's stable order.
host_array order_of_rows(const host_array& x, std::int64_t k, bool descending) {
  host_array found{fu::i64, {x.lengths[0], k}};
  coordinates order(x.lengths[1]);
  for (std::int64_t row = 0; row < x.lengths[0]; ++row) {
    const real* numbers = &x.values[row * x.lengths[1]];
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](std::int64_t i, std::int64_t j) {
      const real a = numbers[i];
      const real b = numbers[j];
      return std::isnan(b) ? !std::isnan(a) : (descending ? b < a : a < b);
    });
    found.values.insert(found.values.end(), order.begin(), order.begin() + k);
  }
  return found;
}

host_array taken(const host_array& x, const host_array& order) {
  return tabulate(x.type, order.lengths, [&](const coordinates& at) {
    return x.at({at[0], static_cast<std::int64_t>(order.at(at))});
  });
}

TEST(RowSort, IsStableAtEveryLength) {
  for (const fu::dtype type : {fu::f32, fu::i64}) {
    for (const int length : {2, 7, 32, 33, 129, 1000, 2048, 4096, 4097}) {
      const host_array x = tied_rows(type, {9000 / length + 1, length});
      const bool descending = length % 2 == 1;
      const host_array order = order_of_rows(x, length, descending);
      EXPECT_TRUE(matches(argsort(upload(x), 1, descending), order)) << type << x.lengths;
      EXPECT_TRUE(matches(fu::sort(upload(x), 1, descending), taken(x, order)))
          << type << x.lengths;
    }
  }
}

TEST(RowSort, TakesOneKernelAndNoSpareMemory) {
  fu::array x = upload(tied_rows(fu::f32, {1000, 100}));
  const cost spent = cost_of([&] {
    x = fu::sort(x, 1);
    fu::eval(x);
  });
  EXPECT_EQ(spent.launches, 1U);
  EXPECT_LT(spent.extra_bytes, 1000U);
}

TEST(TopK, SelectsWhatASortWould) {
  for (const fu::dtype type : {fu::f32, fu::u8, fu::f64}) {
    for (const auto& [lengths, k] :
         {std::pair(fu::shape{70, 1003}, 8), std::pair(fu::shape{1, 70'001}, 900)}) {
      const host_array x = tied_rows(type, lengths);
      const bool largest = type != fu::f64;
      const host_array order = order_of_rows(x, k, largest);
      const fu::array on_device = upload(x);
      const auto [values, indices] = top_k(on_device, k, 1, largest);
      EXPECT_TRUE(matches(indices, order)) << type << lengths;
      EXPECT_TRUE(matches(values, taken(x, order))) << type << lengths;
      EXPECT_TRUE(matches(transpose(top_k(transpose(on_device), k, 0, largest).indices), order));
    }
  }
}

TEST(TopK, TakesFarLessMemoryThanItsInput) {
  const fu::array x = upload(noise(fu::f32, {1 << 18}, 0, 1 << 20));
  EXPECT_LT(cost_of([&] { fu::eval(top_k(x, 5).values); }).extra_bytes, 1U << 17U);
}

TEST(Quantile, SelectsWhatASortWould) {
  // More than four at once are sorted.
  const std::vector<double> few{0, 0.31, 0.5, 1};
  const std::vector<double> many{0, 0.31, 0.5, 1, 1};
  for (const fu::dtype type : {fu::f32, fu::f16, fu::i16, fu::f64}) {
    for (const fu::shape& lengths : {fu::shape{1, 70'000}, fu::shape{14, 5000}}) {
      fu::array x = upload(tied_rows(type, lengths, /*has_nan=*/false));
      if (type == fu::f32) x = stored(x + sin(fu::arange(lengths[1], fu::f32)));
      const host_array expected = download(quantile(x, many, {1}).slice({fu::range(0, 4)}));
      EXPECT_THAT(fu::explain(quantile(x, few, {1})), testing::Not(testing::HasSubstr("sort")));
      EXPECT_TRUE(matches(quantile(x, few, {1}), expected, {.any_zero = true})) << type << lengths;
      EXPECT_TRUE(matches(quantile(stored(ascontiguousarray(transpose(x))), few, {0}), expected,
                          {.any_zero = true}));
    }
  }
  EXPECT_TRUE(holds(quantile(upload(tied_rows(fu::f32, {1, 70'000})), 0.5), {nan}));
}

TEST(Searchsorted, IsRightInALongArray) {
  std::vector<int> sorted = sample(300'011, 200'000);
  std::ranges::sort(sorted);
  std::vector<int> sought = sample(20'000, 200'010, 1);
  sought.front() = -1;
  const auto places = [&](fu::side end) {
    return searchsorted(fu::asarray(sorted), fu::asarray(sought), end).to_vector<std::int64_t>();
  };
  const std::vector<std::int64_t> left = places(fu::side::left);
  const std::vector<std::int64_t> right = places(fu::side::right);
  for (std::size_t i = 0; i < sought.size(); ++i) {
    const auto equal = std::ranges::equal_range(sorted, sought[i]);
    ASSERT_EQ(left[i], equal.begin() - sorted.begin()) << sought[i];
    ASSERT_EQ(right[i], equal.end() - sorted.begin()) << sought[i];
  }
}

// About 30 pairs of these keys share their high half.
TEST(Permutation, OfManyIsTheOrderOfItsKeys) {
  constexpr int count = 500'000;
  fu::random::philox generator(3);
  fu::random::philox twin = generator;
  EXPECT_TRUE(fu::random::permutation(generator, count).to_vector<std::int64_t>() ==
              argsort(fu::random::bits(twin, count, fu::u64)).to_vector<std::int64_t>());
}

}  // namespace
}  // namespace fusile_test
