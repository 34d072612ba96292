#include <algorithm>

#include "draws.hpp"

namespace fusile_test {
namespace {

template <class T>
void expect_decimal_counts() {
  for (const int hundredths : {1, 2, 3, 5, 7, 10, 30, 35, 70, -1, -30}) {
    for (const int first : {0, 100, -130, 100'010}) {
      for (int count = 1; count <= 120; ++count) {
        const auto written = [](int number) { return static_cast<T>(number / 100.0); };
        const int end = first + count * hundredths;
        ASSERT_EQ(fu::arange(written(first), written(end), written(hundredths)).size(), count)
            << first << " to " << end << " by " << hundredths;
        const auto past_end = static_cast<T>((end + hundredths / 10.0) / 100);
        ASSERT_EQ(fu::arange(written(first), past_end, written(hundredths)).size(), count + 1);
      }
    }
  }
}

TEST(Ranges, ArangeCountsTheNumbersAsTheyWereWritten) {
  expect_decimal_counts<float>();
  EXPECT_EQ(fu::arange(0.F, std::nextafter(1.F, 2.F), 0.25F).size(), 5);
  EXPECT_EQ(fu::arange(0.F, 1e8F, 1.F).size(), 100'000'000);
  EXPECT_EQ(fu::arange(0.F, 16'777'215.F, 2.F).size(), 8'388'608);
  EXPECT_EQ(fu::arange(0, 1, 0.01F, fu::f16).size(), 100);
  for (int count = 1; count < 1000; ++count) {
    ASSERT_EQ(fu::arange(0.F, 6.2831855F, 6.2831855F / count).size(), count);
  }
  expect_decimal_counts<double>();
}

TEST(Ranges, ArangeIsInOrderAndShortOfItsEnd) {
  draws from(1);
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    for (int turn = 0; turn < 200; ++turn) {
      const double start = from.of_size(-10, type == fu::f32 ? 22 : 50);
      const double step = from.of_size(-4, 4);
      const double stop = start + step * from.between(1, 300);
      const std::vector<real> x = download(fu::arange(start, stop, step, type)).values;
      const real way = step > 0 ? 1 : -1;
      const real spacing = ulp(std::max(std::abs(start), std::abs(stop)), type);
      SCOPED_TRACE(testing::Message() << type << " turn " << turn);
      ASSERT_TRUE(std::ranges::is_sorted(x, {}, [&](real number) { return way * number; }));
      ASSERT_LT(way * x.back(), way * stop);
      ASSERT_GE(way * (start + x.size() * real{step} - stop), -4 * spacing);
      for (std::size_t i = 0; i < x.size(); ++i) {
        ASSERT_LE(std::abs(x[i] - (start + i * real{step})), 4 * spacing);
      }
    }
  }
}

TEST(Ranges, ArangeOfIntegersIsNotRoundedToItsEnd) {
  EXPECT_TRUE(holds(fu::arange(2049, 2052, fu::f16), {2048, 2050, 2050}));
  EXPECT_TRUE(holds(fu::arange(-16'777'218, -16'777'220, -1, fu::f32), {-16'777'218, -16'777'218}));
}

TEST(Ranges, ArangeSpansItsWholeType) {
  EXPECT_TRUE(holds(fu::arange(-0x3p126F, 0x3p126F, 0x2p126F), {-0x3p126, -0x1p126, 0x1p126}));
  EXPECT_TRUE(holds(fu::arange(1.0, 2.0, 1e300, fu::f32), {1}));
  EXPECT_ERROR(fu::arange(0, 1e39, 1e38, fu::f32), "arange", "does not fit f32");
  EXPECT_ERROR(fu::arange(0.5F, 300, fu::u8), "arange: 299.5 does not fit u8");
  EXPECT_ERROR(fu::arange(0, HUGE_VAL), "arange", "finite");
}

TEST(Ranges, ArangeTakesIntegersOfAnyTypesAtTheirValues) {
  EXPECT_TRUE(matches(fu::arange(-4, std::size_t{0}), listed(fu::i64, {-4, -3, -2, -1})));
  EXPECT_TRUE(holds(fu::arange(std::size_t{2}, -2, -1), {2, 1, 0, -1}));
  EXPECT_TRUE(holds(fu::arange(-3, 2U, std::size_t{2}, fu::i8), {-3, -1, 1}));
  EXPECT_TRUE(holds(fu::arange(0, ~0ULL, 3ULL << 62U, fu::u64), {0, 0x3p62}));
  EXPECT_TRUE(holds(fu::arange(0, ~0ULL, 3ULL << 62U, fu::f32), {0, 0x3p62}));
  EXPECT_TRUE(holds(fu::arange(~0ULL, 0, INT64_MIN, fu::u64), {0x1p64L - 1, 0x1p63L - 1}));
  EXPECT_TRUE(holds(fu::arange(16'777'216, 16'777'218, 1.F, fu::i32), {16'777'216, 16'777'217}));
  EXPECT_ERROR(fu::arange(0, ~0ULL, 3ULL << 62U), "13835058055282163712 does not fit i64");
  EXPECT_ERROR(fu::arange(-1, 2, fu::u64), "-1 does not fit u64");
}

void expect_evenly_spaced(double start, double stop, std::int64_t count, fu::dtype type) {
  SCOPED_TRACE(testing::Message() << type << ' ' << start << " to " << stop << " in " << count);
  const std::vector<real> x = download(fu::linspace(start, stop, count, type)).values;
  ASSERT_EQ(std::ssize(x), count);
  EXPECT_EQ(x.front(), rounded(start, type));
  EXPECT_EQ(x.back(), rounded(stop, type));
  EXPECT_TRUE(std::ranges::is_sorted(x, {}, [&](real y) { return start < stop ? y : -y; }));
  const real spacing = ulp(std::max(std::abs(start), std::abs(stop)), type);
  for (std::int64_t i = 0; i < count; ++i) {
    const real wanted = start + (real{stop} - start) * i / (count - 1);
    ASSERT_LE(std::abs(x[i] - wanted), 3 * spacing + flushed_below(type)) << i;
  }
}

TEST(Ranges, LinspaceIsInOrderBetweenExactEnds) {
  expect_evenly_spaced(1002.9, 1004.3, 100'000, fu::f32);
  expect_evenly_spaced(1e-36, 2e-36, 5000, fu::f32);
  EXPECT_TRUE(holds(fu::linspace(-0.7, 0.7, 23).slice({11}), {0}));
  EXPECT_ERROR(fu::linspace(0, 1e39, 5), "linspace: 1e+39 does not fit f32");
  draws from(2);
  for (const fu::dtype type : float_types()) {
    for (const int count : {2, 3, 4, 101}) {
      expect_evenly_spaced(lowest(type), highest(type), count, type);
    }
    for (int turn = 0; turn < 100; ++turn) {
      const double start = from.of_size(-4, 12);
      const double stop = start + from.of_size(type == fu::f64 ? -45 : -16, 4);
      expect_evenly_spaced(start, stop, from.whole(2, 2000), type);
    }
  }
}

}  // namespace
}  // namespace fusile_test
