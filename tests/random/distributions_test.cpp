#include <algorithm>
#include <numeric>

#include "generators.hpp"

// Each distribution is a fixed function of its words, which docs/random.md promises to keep.
namespace fusile_test {
namespace {

namespace random = fu::random;

/// An element's bits as a fraction, and what that lacks to 1.
struct fraction {
  real below;
  real above;
};

/// The fractions behind the next floats that a copy of the generator would give.
std::vector<fraction> fractions(random::generator auto source, int count, fu::dtype type) {
  const real whole = type == fu::f32 ? 0x1p32L : 0x1p64L;
  std::vector<fraction> all;
  const fu::array bits = random::bits(source, {count}, type == fu::f32 ? fu::u32 : fu::u64);
  for (const real number : download(bits).values) {
    all.push_back({(number + 0.5L) / whole, (whole - number - 0.5L) / whole});
  }
  return all;
}

/// The largest distance of `drawn` from the true quantiles of a standard normal in [low, high),
/// relative to the quantile or to `least_scale`, in epsilons of its type.
real quantile_error(const fu::array& drawn, const std::vector<fraction>& from, real low, real high,
                    real least_scale = 1e-2L) {
  const std::vector<real> values = download(drawn).values;
  real worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const real x = values[i];
    if (std::isnan(x) || x < low || x >= high) return inf;
    const real side = x < 0 ? -1 : 1;
    const real beyond =
        from[i].above * normal_above(side * low) + from[i].below * normal_above(side * high);
    const real density = std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi_v<real>);
    const real distance = std::abs(normal_above(side * x) - beyond) / density;
    worst = std::max(worst, distance / std::max(std::abs(x), least_scale));
  }
  return worst / ulp(1, drawn.dtype());
}

/// About 1e-6 in f32, and 2e-15 in f64.
constexpr real allowed_epsilons = 8;

template <class Generator>
using Distributions = EitherGenerator<Generator>;
TYPED_TEST_SUITE(Distributions, generators);

TYPED_TEST(Distributions, UniformTakesTheTopBitsOfItsWords) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    this->source.discard(1);  // so that the words of an f64 lie astride blocks and chunks
    const int kept = type == fu::f32 ? 24 : 53;
    TypeParam twin = this->source;
    const fu::array bits = random::bits(twin, {5, 9, 31}, type == fu::f32 ? fu::u32 : fu::u64);
    const host_array expected = transformed(download(bits), type, [&](real number) {
      return std::ldexp(std::floor(std::ldexp(number, kept - 8 * size_of(type))), -kept);
    });
    EXPECT_TRUE(matches(random::uniform(this->source, {5, 9, 31}, type), expected));
    EXPECT_EQ(this->source, twin);
  }
}

TYPED_TEST(Distributions, WideBitsPutTheLowWordFirst) {
  this->source.discard(255);
  TypeParam twin = this->source;
  const words pair = next_words(twin, 2);
  const fu::array wide = random::bits(this->source, {}, fu::u64);
  EXPECT_EQ(wide.item<std::uint64_t>(), std::uint64_t{pair[1]} << 32U | pair[0]);
}

TYPED_TEST(Distributions, NormalIsTheQuantileOfItsWords) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const std::vector<fraction> from = fractions(this->source, 20000, type);
    TypeParam twin = this->source;
    const fu::array standard = random::normal(this->source, {20000}, type);
    EXPECT_LT(quantile_error(standard, from, -inf, inf), allowed_epsilons) << type;
    EXPECT_TRUE(matches(random::normal(twin, {20000}, -3, 0.25, type),
                        transformed(download(standard), type, [](real x) { return x / 4 - 3; })));
    EXPECT_TRUE(holds(random::normal(twin, {2}, 7, 0, type), {7, 7}));
  }
}

TYPED_TEST(Distributions, TruncatedNormalIsAccurateInAnyRange) {
  const std::vector<std::pair<double, double>> ranges{{-2, 2},         {-HUGE_VAL, HUGE_VAL},
                                                      {0, HUGE_VAL},   {-1, 0.5},
                                                      {3, 3.125},      {4, 9},
                                                      {-7, -6},        {8.5, 100},
                                                      {-21, -20},      {37, HUGE_VAL},
                                                      {-HUGE_VAL, -37}};
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    for (const auto& [low, high] : ranges) {
      const std::vector<fraction> from = fractions(this->source, 2000, type);
      const fu::array drawn = random::truncated_normal(this->source, {2000}, low, high, type);
      EXPECT_LT(quantile_error(drawn, from, low, high, 1), allowed_epsilons)
          << type << " from " << low << " to " << high;
    }
  }
}

TYPED_TEST(Distributions, TruncatedNormalTakesItsBoundsAsValues) {
  TypeParam twin = this->source;
  const host_array standard = download(random::truncated_normal(twin, {1000}, -1, 2));
  EXPECT_TRUE(matches(random::truncated_normal(this->source, {1000}, 10, 4, 6, 18),
                      transformed(standard, fu::f32, [](real x) { return 10 + 4 * x; })));

  const host_array flat = download(random::uniform(twin, {1000}, 0, 0x1p-40));
  EXPECT_TRUE(matches(random::truncated_normal(this->source, {1000}, 0, 0x1p-40), flat,
                      {.absolute = 0x1p-59}));
  EXPECT_TRUE(holds(random::truncated_normal(this->source, {3}, 5, 5 + 0x1p-21), {5, 5, 5}));
}

/// The standard normal's mass from `start` to `start + offset`, over its density at `start`, by
/// Gauss's rule of three points on each of many panels.
real mass_beyond(real start, real offset) {
  constexpr int panels = 400;
  const auto density = [&](real t) { return std::exp(-t * (start + t / 2)); };
  const real half = offset / panels / 2;
  const real apart = half * std::sqrt(0.6L);
  real mass = 0;
  for (int panel = 0; panel < panels; ++panel) {
    const real middle = (2 * panel + 1) * half;
    mass += (5 * density(middle - apart) + 8 * density(middle) + 5 * density(middle + apart)) / 9;
  }
  return mass * half;
}

TEST(TruncatedNormal, KeepsItsDigitsBesideABoundFarFromTheMean) {
  struct interval {
    double mean;
    double deviation;
    double width;
  };
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    for (const auto& [mean, deviation, width] : std::vector<interval>{{-1, 1, 0x1p-20},
                                                                      {-3.9, 1, 0.25},
                                                                      {0x1p-4, 1, 0.25},
                                                                      {-4, 1, HUGE_VAL},
                                                                      {-36, 1, 0.125},
                                                                      {-3e7, 1e6, HUGE_VAL},
                                                                      {-1e30, 1e30, 0x1p-80}}) {
      // From 0 up, and mirrored from 0 down.
      for (const double side : {1, -1}) {
        philox source(7);
        const std::vector<fraction> from = fractions(source, 60, type);
        const fu::array drawn = random::truncated_normal(source, {60}, side * mean, deviation,
                                                         std::min(0.0, side * width),
                                                         std::max(0.0, side * width), type);
        const std::vector<real> values = download(drawn).values;
        const real start = -real{mean} / deviation;
        const real end =
            std::min<real>(real{width} / deviation, std::sqrt(start * start + 100) - start);
        real whole = 0;
        for (int part = 0; part < 16; ++part) {
          const real done = end * part / 16;
          whole += mass_beyond(start + done, end / 16) * std::exp(-done * (start + done / 2));
        }
        for (std::size_t i = 0; i < values.size(); ++i) {
          const real offset = side * values[i] / deviation;
          const real miss =
              mass_beyond(start, offset) - whole * (side > 0 ? from[i].below : from[i].above);
          ASSERT_LT(std::abs(miss) * std::exp(offset * (start + offset / 2)),
                    allowed_epsilons * ulp(1, type) * offset)
              << type << " mean " << side * mean << " width " << width << " draw " << i;
        }
      }
    }
  }
}

TEST(TruncatedNormal, IsNearlyUniformInANarrowRange) {
  philox source(8);
  philox twin = source;
  EXPECT_TRUE(matches(random::truncated_normal(source, {1000}, 1, 1, 0, 1e-6),
                      download(random::uniform(twin, {1000}, 0, 1e-6)), {.absolute = 1e-12}));
}

TYPED_TEST(Distributions, ExponentialIsTheLogarithmOfItsWords) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    std::vector<real> expected;
    for (const fraction from : fractions(this->source, 5000, type)) {
      expected.push_back(-4 * std::log(from.below));
    }
    EXPECT_TRUE(holds(random::exponential(this->source, {5000}, 4, type), expected,
                      {.ulps = allowed_epsilons, .absolute = 4 * ulp(1, type)}));
  }
}

/// The integers from `low` to `last` that the generator's next words stand for.
std::vector<real> scaled_words(random::generator auto source, int count, real low, real last) {
  __extension__ using wide = unsigned __int128;
  const wide choices = wide{low_bits(last) - low_bits(low)} + 1;
  const int pieces = choices > wide{1} << 32U ? 2 : 1;
  const fu::array bits = random::bits(source, {count * pieces}, fu::u64);
  std::vector<real> chosen;
  wide scaled = 0;
  for (int taken = 0; const std::uint64_t piece : bits.to_vector<std::uint64_t>()) {
    scaled = (scaled + piece * choices) >> 64U;
    if (++taken % pieces == 0) chosen.push_back(low + static_cast<real>(std::exchange(scaled, 0)));
  }
  return chosen;
}

TYPED_TEST(Distributions, IntegersScaleAFractionThatHasBitsToSpare) {
  const auto expect = [&](auto low, auto high, fu::dtype type) {
    const std::vector<real> expected = scaled_words(this->source, 300, low, real(high) - 1);
    EXPECT_TRUE(
        matches(random::integers(this->source, {300}, low, high, type), listed(type, expected)))
        << low << " to " << high;
  };
  expect(1, 7, fu::i64);
  expect(-5, -4, fu::i64);
  expect(-9, 0, fu::i64);
  expect(0, 1LL << 32, fu::i64);
  expect(-1, 1LL << 32, fu::i64);
  expect(INT64_MIN, INT64_MAX, fu::i64);
  expect(INT64_MIN, 1ULL << 63U, fu::i64);
  expect(3, UINT64_MAX, fu::u64);
  expect(-128, 128, fu::i8);
}

TYPED_TEST(Distributions, BernoulliComparesItsWord) {
  for (const double probability : {0.0, 0.25, 1.0}) {
    TypeParam twin = this->source;
    const auto is_hit = [&](real word) { return word < probability * 0x1p32 ? 1 : 0; };
    const host_array bits = download(random::bits(twin, {999}));
    twin = this->source;
    EXPECT_TRUE(matches(random::bernoulli(this->source, {999}, probability),
                        transformed(bits, fu::boolean, is_hit)));
    EXPECT_TRUE(matches(random::bernoulli(twin, {999}, probability, fu::f64),
                        transformed(bits, fu::f64, is_hit)));
  }
}

TYPED_TEST(Distributions, PermutationSortsItsWords) {
  for (const int count : {0, 1, 5000}) {
    TypeParam twin = this->source;
    const std::vector<real> keys = download(random::bits(twin, {count}, fu::u64)).values;
    std::vector<real> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](real i) { return keys[static_cast<int>(i)]; });
    EXPECT_TRUE(matches(random::permutation(this->source, count), listed(fu::i64, order)));
    EXPECT_EQ(this->source, twin);
  }
}

TYPED_TEST(Distributions, AnEmptyDrawTakesNoWords) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const fu::array drawn = random::normal(this->source, {3, 0}, type);
    EXPECT_TRUE(matches(drawn, {type, {3, 0}, {}}));
  }
  EXPECT_EQ(random::integers(this->source, {0}, 0, INT64_MAX).size(), 0);
  EXPECT_EQ(this->source.position(), 0U);
}

TYPED_TEST(Distributions, BadParametersAreRefusedAndTakeNoWords) {
  TypeParam& g = this->source;
  EXPECT_ERROR(random::bits(g, {4}, fu::f32), "bits", "f32");
  EXPECT_ERROR(random::bits(g, {-4}), "bits", "-4");
  EXPECT_ERROR(random::uniform(g, {4}, 7, 3), "uniform", "7", "3");
  EXPECT_ERROR(random::uniform(g, {4}, 1, 1 + 1e-12), "uniform", "f32");
  EXPECT_ERROR(random::uniform(g, {4}, 0, HUGE_VAL), "uniform", "inf");
  EXPECT_ERROR(random::uniform(g, {4}, NAN, 1), "uniform", "nan");
  EXPECT_ERROR(random::uniform(g, {4}, fu::i32), "uniform", "i32");
  EXPECT_ERROR(random::normal(g, {4}, 0, -2), "normal", "deviation", "-2");
  EXPECT_ERROR(random::normal(g, {4}, 0, NAN), "normal", "nan");
  EXPECT_ERROR(random::normal(g, {4}, NAN, 1), "normal", "nan");
  EXPECT_ERROR(random::normal(g, {4}, 0, 1e38), "normal", "finite", "f32");
  EXPECT_ERROR(random::truncated_normal(g, {4}, 2, -2), "truncated_normal", "low 2", "high -2");
  EXPECT_ERROR(random::truncated_normal(g, {4}, 0, NAN), "truncated_normal", "nan");
  EXPECT_ERROR(random::truncated_normal(g, {4}, NAN, 1, 0, 1), "truncated_normal", "nan");
  EXPECT_ERROR(random::truncated_normal(g, {4}, 0, 0, -1, 1), "truncated_normal", "deviation");
  EXPECT_ERROR(random::truncated_normal(g, {4}, 40, 41), "truncated_normal", "37");
  EXPECT_ERROR(random::exponential(g, {4}, -1), "exponential", "-1");
  EXPECT_ERROR(random::exponential(g, {4}, NAN), "exponential", "nan");
  EXPECT_ERROR(random::integers(g, {4}, 5, 5), "integers", "low 5", "high 5");
  EXPECT_ERROR(random::integers(g, {4}, 5U, -5), "integers", "low 5", "high -5");
  EXPECT_ERROR(random::integers(g, {4}, 0, 257, fu::u8), "integers", "257", "u8");
  EXPECT_ERROR(random::integers(g, {4}, -1, 1, fu::u64), "integers", "-1", "u64");
  EXPECT_ERROR(random::integers(g, {4}, 0, UINT64_MAX), "integers", "i64");
  EXPECT_ERROR(random::integers(g, {4}, 0, 2.5), "integers", "f64");
  EXPECT_ERROR(random::integers(g, {4}, 0, 2, fu::f32), "integers", "f32");
  EXPECT_ERROR(random::bernoulli(g, {4}, 1.5), "bernoulli", "1.5");
  EXPECT_ERROR(random::bernoulli(g, {4}, NAN), "bernoulli", "nan");
  EXPECT_ERROR(random::permutation(g, -3), "permutation", "-3");
  EXPECT_ERROR(random::permutation(g, 300, fu::u8), "permutation", "u8");
  EXPECT_EQ(g.position(), 0U);
}

TEST(ExtremeWords, GiveFiniteValuesInEitherSlot) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    for (const std::uint64_t position : {all_zeros - 1, all_zeros, all_ones - 1, all_ones}) {
      const std::vector<fraction> from = fractions(philox_at(position), 2, type);
      philox g = philox_at(position);
      EXPECT_LT(quantile_error(random::normal(g, {2}, type), from, -inf, inf), allowed_epsilons);
      for (const auto& [low, high] : {std::pair{1.0, 2.0}, {37.0, HUGE_VAL}, {-HUGE_VAL, 0.0}}) {
        g = philox_at(position);
        const fu::array drawn = random::truncated_normal(g, {2}, low, high, type);
        EXPECT_LT(quantile_error(drawn, from, low, high, 1), allowed_epsilons) << low;
      }
      g = philox_at(position);
      EXPECT_THAT(download(random::exponential(g, {2}, type)).values,
                  testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(46))));
    }
  }
  philox g = philox_at(all_ones);
  EXPECT_TRUE(random::bernoulli(g, {}, 1).item<bool>());
  g = philox_at(all_zeros);
  EXPECT_FALSE(random::bernoulli(g, {}, 0).item<bool>());
}

}  // namespace
}  // namespace fusile_test
