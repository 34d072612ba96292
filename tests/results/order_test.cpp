#include <algorithm>
#include <numeric>

#include "draws.hpp"

// Comparisons, searches, quantiles and histograms, against a host that holds every number exactly.
namespace fusile_test {
namespace {

bool precedes(real a, real b) { return std::isnan(b) ? !std::isnan(a) : a < b; }

/// Values of `type`, ascending, around the places where another type loses them.
host_array awkward_values(fu::dtype type) {
  std::vector<real> values{lowest(type), highest(type)};
  for (const real centre :
       {0.L, 2048.L, 0x1p24L, 1e8L, 0x1p31L, 0x1p32L, 0x1p53L, 0x1p63L, 0x1p64L}) {
    for (const real nudge : {-1.L, 0.L, 0.5L, 1.L, 8.L}) {
      values.push_back(rounded(centre + nudge, type));
      values.push_back(rounded(-centre - nudge, type));
    }
  }
  if (is_float(type)) values.insert(values.end(), {-inf, inf, nan});
  std::ranges::sort(values, precedes);
  return listed(type, values);
}

std::vector<std::pair<fu::dtype, fu::dtype>> mixed_types() {
  using enum fu::dtype;
  return {{i32, f32}, {f32, i64}, {u64, f16}, {i8, u64},
          {u64, i64}, {f16, i16}, {i64, f64}, {f64, u64}};
}

/// The six comparisons, as bits of one number.
fu::array relations(const fu::operand& a, const fu::operand& b) {
  const auto bit = [](const fu::array& truth, int place) { return truth.astype(fu::i32) << place; };
  return bit(less(a, b), 0) | bit(less_equal(a, b), 1) | bit(equal(a, b), 2) |
         bit(not_equal(a, b), 3) | bit(greater(a, b), 4) | bit(greater_equal(a, b), 5);
}

real relations_of(real a, real b) {
  return (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a > b) + 32 * (a >= b);
}

real position_in(const host_array& sorted, real sought, fu::side end) {
  return std::ranges::count_if(sorted.values, [&](real met) {
    return end == fu::side::left ? precedes(met, sought) : !precedes(sought, met);
  });
}

TEST(ExactOrder, ArraysOfTwoTypesCompareAsNumbers) {
  for (const auto& [first, second] : mixed_types()) {
    const host_array a = awkward_values(first);
    const host_array b = awkward_values(second);
    const host_array expected =
        tabulate(fu::i32, {a.values.size(), b.values.size()},
                 [&](auto& at) { return relations_of(a.values[at[0]], b.values[at[1]]); });
    EXPECT_TRUE(matches(relations(expand_dims(upload(a), 1), upload(b)), expected))
        << first << " and " << second;

    for (const fu::side end : {fu::side::left, fu::side::right}) {
      const auto position = [&](real sought) { return position_in(a, sought, end); };
      EXPECT_TRUE(
          matches(searchsorted(upload(a), upload(b), end), transformed(b, fu::i64, position)))
          << second << " among " << first;
    }
  }
}

TEST(ExactOrder, ANumberIsNotRoundedToTheArraysType) {
  const std::vector<std::pair<fu::scalar, real>> numbers{
      {100'000'008.F, 100'000'008}, {16'777'217, 16'777'217}, {-0.5, -0.5},   {-1, -1},
      {~0ULL, 0x1p64L - 1},         {-HUGE_VAL, -inf},        {1e300, 1e300}, {NAN, nan}};
  for (const fu::dtype type : {fu::i32, fu::u64, fu::f32}) {
    const host_array x = awkward_values(type);
    const fu::array elements = upload(x);
    for (const auto& [number, its_value] : numbers) {
      const real value = its_value;
      SCOPED_TRACE(testing::Message() << type << " and " << to_string(number));
      for (const fu::side end : {fu::side::left, fu::side::right}) {
        EXPECT_TRUE(holds(searchsorted(elements, number, end), {position_in(x, value, end)}));
      }
      const auto relation = [&](real element) { return relations_of(element, value); };
      EXPECT_TRUE(matches(relations(elements, number), transformed(x, fu::i32, relation)));
    }
  }
  EXPECT_TRUE(holds(fu::asarray({0.1F}) == 0.1, {1}));
  EXPECT_TRUE(holds(fu::asarray({0.F}) == 1e-60, {0}));
  EXPECT_TRUE(holds(fu::asarray({0.F, 1.F}, fu::f16) < 1e-9, {1, 0}));
}

TEST(Quantiles, LieInOrderBetweenTheElementsAroundThem) {
  std::vector<double> percents(401);
  for (std::size_t i = 0; i < percents.size(); ++i) percents[i] = static_cast<double>(i) / 400;
  draws from(3);
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    for (int turn = 0; turn < 40; ++turn) {
      const std::int64_t count = turn % 2 == 0 ? 101 : from.whole(3, 9);
      const int top = std::ilogb(highest(type)) - 1;
      const double offset = turn % 4 == 0 ? 1e6 : 0;
      host_array x = tabulate(type, count, [&](const coordinates&) {
        return rounded(turn % 3 == 0 ? 1.9L * from.of_size(top, top) : offset + from.of_size(-3, 3),
                       type);
      });
      std::fill_n(x.values.begin(), from.whole(0, count * 2 / 3), -inf);
      std::fill_n(x.values.rbegin(), from.whole(0, count / 3 - 1), inf);
      const std::vector<real> found = download(quantile(upload(x), percents)).values;

      SCOPED_TRACE(testing::Message() << type << " turn " << turn);
      std::ranges::sort(x.values);
      ASSERT_TRUE(std::ranges::is_sorted(found));
      for (std::int64_t i = 0; i <= 400; ++i) {
        const real low = x.values[i * (count - 1) / 400];
        const real high = x.values[(i * (count - 1) + 399) / 400];
        const real share = i * (count - 1) % 400 / 400.L;
        const real wanted = share == 0 ? low : low * (1 - share) + high * share;
        ASSERT_TRUE(low <= found[i] && found[i] <= high) << i << ": " << found[i];
        const real allowed = 2 * ulp(std::max(-low, high), type) + (high - low) * 1e-13L;
        ASSERT_TRUE(found[i] == wanted ||
                    (std::isfinite(wanted) && std::abs(found[i] - wanted) <= allowed))
            << i;
      }
    }
  }
  const fu::array x = upload(listed(fu::f32, {-inf, 1, inf}));
  EXPECT_TRUE(holds(quantile(x, {1e-60, 0.5 - 1e-12, 0.5 + 1e-12}), {-inf, -inf, inf}));
}

/// Checks that each element is counted between the edges that the histogram gives.
std::vector<real> counts_in(const host_array& x, const fu::histogram_result& found) {
  const std::vector<real> edges = download(found.edges).values;
  EXPECT_TRUE(std::ranges::is_sorted(edges) && std::isfinite(edges.back() - edges.front()));
  std::vector<real> counts(edges.size() - 1);
  for (const real element : x.values) {
    if (std::isnan(element) || element < edges.front() || element > edges.back()) continue;
    ++counts[std::upper_bound(edges.begin(), edges.end() - 1, element) - edges.begin() - 1];
  }
  EXPECT_TRUE(holds(found.counts, counts));
  return counts;
}

TEST(Histograms, PartNeighbouringValuesEvenlyAtAnyOffset) {
  struct run {
    fu::dtype type;
    real first;
  };
  const std::vector<run> runs{{fu::i64, 1.7e18L}, {fu::i64, -0x1p63L}, {fu::u64, 0x1p64L - 100},
                              {fu::i16, 30'000},  {fu::f32, 0x1p23L},  {fu::i64, 0x1p52L},
                              {fu::i32, 2e9L},    {fu::f64, 0x1p52L}};
  for (const run& given : runs) {
    const host_array x = tabulate(given.type, 100, [&](auto& at) { return given.first + at[0]; });
    for (const int bins : {1, 4, 7, 33}) {
      std::vector<real> expected(bins);
      for (int i = 0; i < 100; ++i) ++expected[std::min(i * bins / 99, bins - 1)];
      EXPECT_EQ(counts_in(x, histogram(upload(x), bins)), expected)
          << given.type << " from " << given.first << " in " << bins;
    }
  }
  const std::int64_t epoch = 1'700'000'000'000'000'001;
  EXPECT_TRUE(
      holds(histogram(fu::arange(100) + epoch, 2, epoch + 10, epoch + 29).counts, {10, 10}));
}

TEST(Histograms, CountEveryElementOfAnyFiniteRange) {
  draws from(4);
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const int top = std::ilogb(highest(type));
    std::vector<host_array> samples{listed(type, {lowest(type), 0, highest(type)}),
                                    listed(type, {highest(type)}), listed(type, {0x1p80, 0x1p80})};
    for (int turn = 0; turn < 40; ++turn) {
      const int size = static_cast<int>(from.whole(-60, top - 2));
      const double offset = from.of_size(size, size);
      samples.push_back(tabulate(type, 50, [&](const coordinates&) {
        return rounded(offset + from.of_size(size - turn % 16 - 1, size - turn % 16), type);
      }));
    }
    for (const host_array& x : samples) {
      const std::vector<real> counts = counts_in(x, histogram(upload(x), from.whole(1, 20)));
      EXPECT_EQ(std::reduce(counts.begin(), counts.end()), x.values.size());
    }
  }
  const host_array odd = listed(fu::f32, {-inf, 0.7F, inf, nan});
  EXPECT_EQ(counts_in(odd, histogram(upload(odd), 10, 0, 1))[7], 1);
  EXPECT_TRUE(
      holds(histogram(upload(odd), upload(listed(fu::f32, {-inf, 0, inf}))).counts, {1, 2}));
  EXPECT_ERROR(histogram(upload(odd), 100, 1, 1 + 0x1p-50), "histogram", "no distinct");
}

TEST(Histograms, CompareExactlyWithEdgesOfAnotherType) {
  const host_array x = awkward_values(fu::i64);
  counts_in(x, histogram(upload(x), fu::asarray({-0x1p63F, 0x1p24F, 0x1p53F, 0x1p63F})));
}

}  // namespace
}  // namespace fusile_test
