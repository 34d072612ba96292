#include <algorithm>
#include <numeric>

#include "draws.hpp"

// Only the result of a product, a mean or a variance may leave its type's range.
namespace fusile_test {
namespace {

constexpr fu::reduction times = fu::reduction::prod;

/// Huge factors, then the tiny ones that undo them. The host's exponents hold every partial
/// product.
host_array there_and_back(fu::dtype type, std::int64_t rows, std::int64_t columns) {
  draws from(columns);
  const int top = std::ilogb(highest(type)) - 3;
  return tabulate(type, {rows, columns}, [&](const coordinates& at) {
    const int exponent = at[1] < 6 ? top : (at[1] >= columns - 6 ? -top : 0);
    const real sign = from.whole(0, 1) == 0 ? 1 : -1;
    return rounded(std::ldexp(sign * from.between(0.9, 1.1), at[0] % 2 == 0 ? exponent : -exponent),
                   type);
  });
}

host_array running_products(host_array x) {
  const std::int64_t length = x.lengths[x.lengths.size() - 1];
  for (auto row = x.values.begin(); row != x.values.end(); row += length) {
    std::partial_sum(row, row + length, row, std::multiplies());
  }
  return x;
}

host_array last_column(const host_array& x) {
  return tabulate(x.type, x.lengths[0], [&](auto& at) { return x.at({at[0], x.lengths[1] - 1}); });
}

TEST(Products, SurviveFactorsThatLeaveTheRangeTogether) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    for (const std::int64_t length : {12, 700}) {
      SCOPED_TRACE(testing::Message() << type << " rows of " << length);
      const host_array x = there_and_back(type, 4, length);
      const host_array running = running_products(x);
      const host_array totals = last_column(running);
      const tolerance close{.ulps = 1};
      const fu::array factors = upload(x);
      EXPECT_TRUE(matches(prod(factors, {1}), totals, close));
      EXPECT_TRUE(matches(cumulative_prod(factors, 1),
                          transformed(running, type, [&](real y) { return rounded(y, type); }),
                          close));
      if (type != fu::f32) continue;
      const fu::array flat = factors.reshape(4 * length);
      EXPECT_TRUE(matches(segmented_reduce(flat, fu::arange(5) * length, times), totals, close));

      // The target is a factor like the others.
      const fu::array others = stored(factors.slice({fu::range(), fu::range(1, {})}).reshape(-1));
      const fu::array rows = stored(fu::arange(others.size()) / (length - 1));
      const fu::array target = stored(factors.slice({fu::range(), 0}).copy());
      EXPECT_TRUE(matches(scatter_reduce(target, rows, others, times), totals, close));
    }
  }
}

TEST(Products, TreatZerosAndInfinitiesAsTwoFactorsDo) {
  EXPECT_TRUE(holds(prod(fu::arange(100, fu::f32) / 2), {0}));
  const real big = 0x1p100;
  const host_array x{
      fu::f32, {7, 3}, {big, big, 0,   -big, big, 0,   1 / big, 1 / big, -inf,     inf, 2,
                        0,   0,   nan, 1,    big, big, -1,      1 / big, -1 / big, 1}};
  EXPECT_TRUE(holds(prod(upload(x), {1}), {0, -0.0, -inf, nan, nan, -inf, -0.0}));
  EXPECT_TRUE(holds(prod(fu::full({40'000'000}, 0x1p-100F)), {0}));
}

TEST(Products, DoNotDriftOverManyFactors) {
  draws from(5);
  const host_array x = tabulate(fu::f32, 1'000'000, [&](const coordinates&) {
    return rounded(1 + from.between(-1e-4, 1e-4), fu::f32);
  });
  const host_array running = running_products(x);
  EXPECT_TRUE(holds(prod(upload(x)), {running.values.back()}, {.absolute = 2e-6}));
  EXPECT_TRUE(matches(cumulative_prod(upload(x)), running, {.absolute = 2e-6}));
  const float near_one = 0.999999F;
  EXPECT_TRUE(holds(prod(stored(fu::full({1'000'000}, near_one))), {std::pow(real{near_one}, 1e6L)},
                    {.absolute = 2e-5}));
}

TEST(Products, OfRangesAreAsGoodAsThoseOfArrays) {
  const std::multiplies<> multiply;
  const auto one_run = fu::make_constant_iterator(0);
  const auto expect_products = [&](const host_array& x, float initial, tolerance close) {
    const host_array running = running_products(x);
    const real total = running.values.back();
    const fu::device_vector<float> v(upload(x));
    fu::device_vector<float> out(v.size());
    const auto last = [&] { return out.array().slice({-1}); };

    fu::inclusive_scan(v.begin(), v.end(), out.begin(), multiply);
    const auto as_float = [](real y) { return rounded(y, fu::f32); };
    EXPECT_TRUE(matches(out.array(), transformed(running, fu::f32, as_float), close));
    fu::exclusive_scan_by_key(one_run, one_run + x.values.size(), v.begin(), out.begin(), initial,
                              std::equal_to(), std::multiplies<float>());
    EXPECT_EQ(out[0], initial);
    EXPECT_TRUE(holds(last(), {as_float(initial * running.values.end()[-2])}, close));
    fu::reduce_by_key(one_run, one_run + x.values.size(), v.begin(), fu::make_discard_iterator(),
                      out.end() - 1, std::equal_to(), multiply);
    EXPECT_TRUE(holds(last(), {as_float(total)}, close));
    EXPECT_TRUE(holds(fu::asarray(fu::reduce(v.begin(), v.end(), initial, multiply)),
                      {as_float(initial * total)}, close));
  };

  expect_products(tabulate(fu::f32, 100, [](const coordinates& at) { return at[0] / 2.L; }), 1, {});
  expect_products(listed(fu::f32, {0x1p100, 0x1p100, 3}), 0x1p-120F, {});
  draws from(5);
  const auto near_one = [&](const coordinates&) {
    return rounded(1 + from.between(-1e-4, 1e-4), fu::f32);
  };
  expect_products(tabulate(fu::f32, 200'000, near_one), 0.5F, {.absolute = 2e-6});
}

TEST(Moments, ScaleWithTheirElementsOverTheWholeRange) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const int top = std::ilogb(highest(type));
    const int bottom = 12 - top;
    const auto unit = [&](const coordinates& at) { return std::ldexp(1.L, at[0] + bottom); };
    const fu::shape rows{top - bottom + 1};
    const fu::array x = upload(tabulate(type, {rows[0], 120}, [&](auto& at) {
      return (at[1] % 5 == 0 ? -1.25L : 1.875L) * unit(at);
    }));
    const auto times_unit = [&](real number, int power) {
      return tabulate(type, rows,
                      [&](auto& at) { return rounded(number * std::pow(unit(at), power), type); });
    };
    expect_all({{"mean", mean(x, {1}), times_unit(1.25, 1), {.ulps = 1}},
                {"stddev", stddev(x, {1}), times_unit(1.25, 1), {.ulps = 8}},
                {"var", var(x, {1}), times_unit(1.25 * 1.25, 2), {.ulps = 16}}});
    EXPECT_TRUE(holds(mean(upload(listed(type, std::vector(1001, highest(type))))), {highest(type)},
                      {.ulps = 16}));
  }
  const real big = highest(fu::f32);
  const fu::array odd = upload({fu::f32, {2, 3}, {-big, -big, inf, inf, 1, -inf}});
  EXPECT_TRUE(holds(mean(odd, {1}), {inf, nan}));
  EXPECT_TRUE(holds(var(odd, {1}), {nan, nan}));
}

TEST(Moments, TellLargeNeighbouringIntegersApart) {
  for (const real first : {1.7e18L, -0x1p63L}) {
    const host_array x = tabulate(fu::i64, 100, [&](auto& at) { return first + at[0]; });
    EXPECT_TRUE(holds(var(upload(x)), {833.25}, {.ulps = 8}));
  }
  EXPECT_TRUE(holds(stddev(fu::asarray({INT64_MIN, INT64_MAX})), {0x1p63}));
}

}  // namespace
}  // namespace fusile_test
