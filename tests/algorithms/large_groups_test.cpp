#include <algorithm>
#include <cmath>

#include <fusile/fusile.hpp>

#include "samples.hpp"

// The methods that `scatter_reduce`, `segmented_reduce` and `histogram` have for many elements.
namespace fusile_test {
namespace {

using fu::reduction;

bool sorts(const fu::array& result) {
  return fu::explain(result).find("sort") != std::string::npos;
}

/// Half of them go to the first few rows.
std::vector<int> skewed_rows(int count, int rows) {
  std::vector<int> indices = sample(count, rows);
  for (int i = 0; i < count; i += 2) indices[i] %= 3;
  return indices;
}

TEST(ScatterReduce, NeedsNoSortForIntegersAndExtremes) {
  constexpr int count = 30'001;
  for (const int rows : {50, 9000}) {
    const std::vector<int> indices = skewed_rows(count, rows);
    for (const fu::dtype type : {fu::i8, fu::i64, fu::u64, fu::f16, fu::f32, fu::f64}) {
      const std::vector<real> special = special_values(type);
      const std::vector<int> picks = sample(count + rows, special.size(), 1);
      const auto pick = [&](int first) {
        return [&, first](const coordinates& at) { return special[picks[first + at[0]]]; };
      };
      const host_array items = tabulate(type, {count}, pick(0));
      const host_array target = tabulate(type, {rows}, pick(count));
      for (const reduction how : {reduction::min, reduction::max, reduction::sum}) {
        if (how == reduction::sum && fu::is_float(type)) continue;
        host_array expected = target;
        for (int i = 0; i < count; ++i) {
          real& total = expected.values[indices[i]];
          const real item = items.values[i];
          if (how == reduction::sum) {
            total = wrapped(low_bits(total) + low_bits(item), type);
          } else if (std::isnan(item) || (how == reduction::min ? item < total : item > total)) {
            total = item;
          }
        }
        const fu::array result =
            scatter_reduce(upload(target), fu::asarray(indices), upload(items), how);
        EXPECT_FALSE(sorts(result));
        EXPECT_TRUE(matches(result, expected, {.any_zero = true})) << type << ' ' << rows;
      }
    }
  }
}

TEST(ScatterReduce, SumsFloatsExactlyAtAnyScale) {
  constexpr int count = 60'000;
  for (const int rows : {20, 3000}) {
    const std::vector<int> indices = skewed_rows(count, rows);
    const std::vector<int> digits = sample(count, 1 << 24, 1);
    std::vector<float> terms(count);
    std::vector<real> expected(rows);
    for (int i = 0; i < count; ++i) {
      terms[i] =
          std::ldexp(static_cast<float>(digits[i] - (1 << 23)), indices[i] % 190 - 120 + i % 20);
      expected[indices[i]] += terms[i];
    }
    const fu::array sums =
        scatter_reduce(fu::zeros(rows), fu::asarray(indices), fu::asarray(terms), reduction::sum);
    EXPECT_FALSE(sorts(sums));
    EXPECT_TRUE(holds(sums, expected));
  }
}

TEST(ScatterReduce, SumsInfinitiesAndCancelsAsArithmeticDoes) {
  const float huge = 3e38F;
  const float infinite = INFINITY;
  const std::vector<std::vector<float>> groups{{huge, 1, -huge},
                                               {huge, huge},
                                               {-infinite, huge},
                                               {infinite, -infinite},
                                               {NAN},
                                               {-2.5F, 2},
                                               {}};
  std::vector<int> indices(200, 0);
  std::vector<float> terms(200, 0);
  for (std::size_t row = 0; row < groups.size(); ++row) {
    indices.insert(indices.end(), groups[row].size(), static_cast<int>(row));
    terms.insert(terms.end(), groups[row].begin(), groups[row].end());
  }
  const fu::array sums =
      scatter_reduce(fu::full(7, -0.F), fu::asarray(indices), fu::asarray(terms), reduction::sum);
  EXPECT_FALSE(sorts(sums));
  EXPECT_TRUE(holds(sums, {1, inf, -inf, nan, nan, -0.5, -0.0L}));
}

TEST(SegmentedReduce, TakesAFewLongSegmentsAmongShortOnes) {
  std::vector<std::int64_t> offsets{5};
  for (const int length : sample(3000, 20)) offsets.push_back(offsets.back() + length);
  for (const int length : {255, 256, 513, 240'000, 0, 65'536, 1})
    offsets.push_back(offsets.back() + length);
  for (const int width : {1, 3}) {
    const host_array x = noise(fu::i32, {offsets.back() + 9, width}, -1000, 1000);
    const auto expected = [&](const coordinates& at) {
      real total = 0;
      for (std::int64_t row = offsets[at[0]]; row < offsets[at[0] + 1]; ++row)
        total += x.values[row * width + at[1]];
      return total;
    };
    EXPECT_TRUE(matches(segmented_reduce(upload(x), fu::asarray(offsets), reduction::sum),
                        tabulate(fu::i64, {std::ssize(offsets) - 1, width}, expected)));
  }
}

TEST(SegmentedReduce, StoresNeitherItsTermsNorRunningTotals) {
  constexpr int rows = 4000;
  const fu::array entries = upload(noise(fu::f32, {16 * rows}, 0, 9));
  const fu::array columns = fu::asarray(sample(16 * rows, rows));
  const fu::array x = upload(noise(fu::f32, {rows}, 0, 9));
  const fu::array offsets = stored(fu::arange(rows + 1) * 16);
  const fu::array product = segmented_reduce(entries * take(x, columns), offsets, reduction::sum);
  const cost spent = cost_of([&] { fu::eval(product); });
  EXPECT_LE(spent.launches, 3U);
  EXPECT_LT(spent.extra_bytes, 2 * 4 * rows);
  EXPECT_TRUE(
      matches(product, download(sum((entries * take(x, columns)).reshape({rows, 16}), {1}))));
}

TEST(Histogram, ComputesTheBinsThatItsEdgesGive) {
  for (const fu::dtype type : {fu::f32, fu::f64}) {
    const fu::array edges = histogram(fu::zeros(1, type), 777, -0.3, 12.1).edges;
    const fu::array others = fu::asarray({-INFINITY, INFINITY, NAN, 1e30F}).astype(type);
    const fu::array x =
        stored(fu::concat({edges, nextafter(edges, 99), nextafter(edges, -99), others}));
    EXPECT_TRUE(
        matches(histogram(x, 777, -0.3, 12.1).counts, download(histogram(x, edges).counts)));
  }
}

}  // namespace
}  // namespace fusile_test
