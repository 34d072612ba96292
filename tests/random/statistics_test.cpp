#include <algorithm>
#include <map>

#include "generators.hpp"

// The seeds are fixed, so these pass or fail on every run. A sound generator would break each bound
// for about one seed in 10,000.
namespace fusile_test {
namespace {

namespace random = fu::random;
using sample = std::vector<double>;

constexpr int count = 100000;
constexpr double standard_errors = 4;

sample on_host(const fu::array& drawn) {
  const std::vector<real> values = download(drawn).values;
  return {values.begin(), values.end()};
}

/// `moments` are the means of the powers from the first up to the eighth.
void expect_moments(const sample& values, const std::array<double, 8>& moments) {
  for (int power = 1; power <= 4; ++power) {
    double total = 0;
    for (const double x : values) total += std::pow(x, power);
    const double expected = moments[power - 1];
    const double variance = moments[2 * power - 1] - expected * expected;
    EXPECT_NEAR(total / count, expected, standard_errors * std::sqrt(variance / count)) << power;
  }
}

/// The Kolmogorov-Smirnov test.
void expect_distribution(sample values, const std::function<double(double)>& share_below) {
  std::sort(values.data(), values.data() + count);
  double distance = 0;
  for (int i = 0; i < count; ++i) {
    distance = std::max(distance, std::abs(share_below(values[i]) - (i + 0.5) / count));
  }
  EXPECT_LT(distance * std::sqrt(count), 2.25);
}

/// The chi-squared test of equally likely cells, by Wilson and Hilferty's approximation.
void expect_even_cells(const sample& values, int cells) {
  std::map<double, int> counts;
  for (const double cell : values) ++counts[cell];
  ASSERT_EQ(std::ssize(counts), cells);
  const double expected = static_cast<double>(values.size()) / cells;
  double statistic = 0;
  for (const auto& [cell, found] : counts) statistic += std::pow(found - expected, 2) / expected;
  const double variance = 2.0 / (9 * (cells - 1));
  EXPECT_NEAR(std::cbrt(statistic / (cells - 1)), 1 - variance,
              standard_errors * std::sqrt(variance));
}

/// For standard normals.
void expect_uncorrelated(const sample& a, const sample& b, int lag = 0) {
  double total = 0;
  for (int i = lag; i < count; ++i) total += a[i - lag] * b[i];
  EXPECT_NEAR(total, 0, standard_errors * std::sqrt(count - lag)) << "at a lag of " << lag;
}

sample normals(random::generator auto source) { return on_host(random::normal(source, {count})); }

template <class Generator>
using Statistics = EitherGenerator<Generator>;
TYPED_TEST_SUITE(Statistics, generators);

TYPED_TEST(Statistics, Uniform) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const sample values = on_host(random::uniform(this->source, {count}, -1, 1, type));
    expect_moments(values, {0, 1. / 3, 0, 1. / 5, 0, 1. / 7, 0, 1. / 9});
    expect_distribution(values, [](double x) { return (x + 1) / 2; });
  }
}

TYPED_TEST(Statistics, Normal) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const sample values = on_host(random::normal(this->source, {count}, type));
    expect_moments(values, {0, 1, 0, 3, 0, 15, 0, 105});
    expect_distribution(values, [](double x) { return normal_above(-x); });
  }
}

TYPED_TEST(Statistics, TruncatedNormal) {
  expect_distribution(on_host(random::truncated_normal(this->source, {count}, -0.5, 3)),
                      [start = normal_above(-0.5), end = normal_above(3)](double x) {
                        return (start - normal_above(x)) / (start - end);
                      });
}

TYPED_TEST(Statistics, Exponential) {
  const sample values = on_host(random::exponential(this->source, {count}));
  expect_moments(values, {1, 2, 6, 24, 120, 720, 5040, 40320});
  expect_distribution(values, [](double x) { return -std::expm1(-x); });
}

TYPED_TEST(Statistics, IntegersAndTheirPairs) {
  const sample digits = on_host(random::integers(this->source, {count}, 0, 10));
  expect_even_cells(digits, 10);
  sample pairs;
  for (int i = 0; i < count; i += 2) pairs.push_back(10 * digits[i] + digits[i + 1]);
  expect_even_cells(pairs, 100);
}

// One word modulo this range would favour its first third, and one word scaled every third number.
TYPED_TEST(Statistics, IntegersOfThreeQuartersOfAWordHaveNoBias) {
  sample cells = on_host(random::integers(this->source, {count}, 0, 3LL << 30));
  for (double& x : cells) x = 3 * std::floor(x * 0x1p-30) + std::fmod(x, 3);
  expect_even_cells(cells, 9);
}

TYPED_TEST(Statistics, Bernoulli) {
  const auto hits = std::ranges::count(on_host(random::bernoulli(this->source, {count}, 0.1)), 1);
  EXPECT_NEAR(hits, 0.1 * count, standard_errors * std::sqrt(0.09 * count));
}

TYPED_TEST(Statistics, APermutationPutsNeighboursInEveryOrder) {
  const sample order = on_host(random::permutation(this->source, count));
  sample patterns;
  for (int i = 0; i + 2 < count; i += 3) {
    const auto rises = [&](int a, int b) { return order[i + a] < order[i + b] ? 1 : 0; };
    patterns.push_back(4 * rises(0, 1) + 2 * rises(0, 2) + rises(1, 2));
  }
  expect_even_cells(patterns, 6);
}

TYPED_TEST(Statistics, NeitherSeedsNorPositionsCorrelate) {
  const sample first = normals(TypeParam(1));
  expect_uncorrelated(first, normals(TypeParam(2)));
  // A Philox block has 4 words. MTGP32's streams take turns of 256, and all have one in 49152.
  for (const int lag : {1, 2, 4, 256, 512, 49152}) expect_uncorrelated(first, first, lag);
}

TEST(PhiloxStatistics, StreamsDoNotCorrelate) {
  const sample first = normals(philox(1, 0));
  for (const std::uint64_t stream : {1ULL, 2ULL, 1ULL << 32U, 1ULL << 62U}) {
    expect_uncorrelated(first, normals(philox(1, stream)));
  }
}

}  // namespace
}  // namespace fusile_test
