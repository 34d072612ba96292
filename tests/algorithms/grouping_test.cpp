#include <algorithm>
#include <cmath>

#include <fusile/grouping.hpp>

#include "samples.hpp"

namespace fusile_test {
namespace {

using enum fu::reduction;

template <class T>
void expect_scattered_sums() {
  for (const int size : few_sizes) {
    const std::vector<int> indices = sample(size, 100);
    const std::vector<T> values = sample<T>(size, 50, 1);
    std::vector<T> totals = sample<T>(100, 9);
    const fu::array result =
        scatter_reduce(fu::asarray(totals), fu::asarray(indices), fu::asarray(values), sum);
    for (int i = 0; i < size; ++i) totals[indices[i]] += values[i];
    ASSERT_EQ(result.to_vector<T>(), totals) << size;
  }
}

TEST(ScatterReduce, AgreesWithTheHost) {
  expect_scattered_sums<int>();
  expect_scattered_sums<float>();
}

TEST(ScatterReduce, CombinesWholeRowsWithTheTarget) {
  const fu::array target = fu::full({3, 2}, 2.F);
  const fu::array indices = fu::asarray({2, 0, -1});
  const fu::array values = upload({fu::f32, {3, 2}, {1, 5, nan, 0, 3, 4}});
  EXPECT_TRUE(holds(scatter_reduce(target, indices, values, prod), {nan, 0, 2, 2, 6, 40}));
  EXPECT_TRUE(holds(scatter_reduce(target, indices, values, max), {nan, 2, 2, 2, 3, 5}));
  EXPECT_TRUE(holds(scatter_reduce(target.astype(fu::i32), indices, -1, sum), {1, 1, 2, 2, 0, 0}));
  EXPECT_ERROR(scatter_reduce(target, indices, fu::ones(3), sum), "scatter_reduce", "(3)",
               "(3, 2)");
}

TEST(ScatterReduce, DoesNotWrapAWideValueIntoAnExtreme) {
  const fu::array rows = fu::asarray({0, 0, 1});
  const fu::array wide = fu::asarray<std::int64_t>({(1LL << 32) + 1, 7, -1});
  const fu::array target = fu::full({2}, 100U);
  EXPECT_TRUE(holds(scatter_reduce(target, rows, wide, fu::reduction::min), {7, 0}));
  EXPECT_TRUE(holds(scatter_reduce(target, rows, wide, fu::reduction::max), {UINT32_MAX, 100}));
}

TEST(ScatterReduce, ThrowsABadIndexAtTheRead) {
  const fu::array target = stored(fu::zeros(3));
  const fu::array result = scatter_reduce(target, fu::asarray({1, 256}), 1, sum);
  EXPECT_ERROR(result.to_vector<float>(), "scatter_reduce: index 256", "length 3");
  EXPECT_TRUE(holds(target, {0, 0, 0}));
}

TEST(ScatterReduce, GivesTheSameBitsOnEveryRun) {
  const fu::array indices = fu::asarray(sample(50'000, 7));
  const fu::array values = stored(fu::asarray(sample<float>(50'000, 1000)) * 0.37F);
  const auto run = [&] {
    return scatter_reduce(fu::zeros(7), indices, values, sum).to_vector<float>();
  };
  const std::vector<float> first = run();
  for (int again = 0; again < 3; ++again) ASSERT_EQ(run(), first);
}

TEST(ScatterReduce, SendsManyRowsToAFewWithoutACopyOfThem) {
  constexpr int count = 20'011;
  constexpr int width = 24;
  std::vector<int> indices = sample(count, 6);
  std::ranges::replace(indices, 2, -1);
  const std::vector<float> values = sample<float>(count * width, 50, 1);
  std::vector<float> totals(7 * width, -0.F);
  const fu::array target = stored(fu::asarray(totals).reshape({7, width}));
  const fu::array rows = stored(fu::asarray(values).reshape({count, width}));
  const fu::array places = stored(fu::asarray(indices));
  for (int i = 0; i < count * width; ++i) {
    totals[(indices[i / width] + 7) % 7 * width + i % width] += values[i];
  }

  std::vector<float> found;
  const cost spent =
      cost_of([&] { found = scatter_reduce(target, places, rows, sum).to_vector<float>(); });
  EXPECT_LT(spent.extra_bytes, values.size() * sizeof(float) / 2);
  EXPECT_EQ(found, totals);
  EXPECT_TRUE(std::signbit(found[2 * width]));

  indices.back() = 7;
  EXPECT_ERROR(scatter_reduce(target, fu::asarray(indices), rows, sum).to_vector<float>(),
               "scatter_reduce: index 7", "length 7");
}

TEST(ScatterReduce, KeepsTheTargetsTypeForManyRows) {
  const fu::array places = fu::arange(5000) % 2;
  const fu::array is_last = fu::arange(5000) == 4999;
  EXPECT_TRUE(matches(scatter_reduce(fu::zeros(3, fu::boolean), places, is_last, sum),
                      listed(fu::boolean, {0, 1, 0})));
  EXPECT_TRUE(matches(scatter_reduce(fu::ones(3, fu::boolean), places, !is_last, min),
                      listed(fu::boolean, {1, 0, 1})));
  EXPECT_TRUE(matches(scatter_reduce(fu::zeros(3, fu::f16), places, 1, sum),
                      listed(fu::f16, {2500, 2500, 0})));
  EXPECT_TRUE(matches(scatter_reduce(fu::ones(3, fu::u8), places, 1, sum),
                      listed(fu::u8, {2501 % 256, 2501 % 256, 1})));
  EXPECT_TRUE(holds(scatter_reduce(fu::ones(3), places, where(is_last, fu::full({}, NAN), 2), max),
                    {2, nan, 1}));
}

TEST(SegmentedReduce, KeepsEmptySegments) {
  const fu::array values = fu::asarray({9.F, 1.F, 2.F, 3.F, 4.F, 9.F});
  const fu::array offsets = fu::asarray({1, 1, 4, 4, 5});
  EXPECT_TRUE(holds(segmented_reduce(values, offsets, sum), {0, 6, 0, 4}));
  EXPECT_TRUE(holds(segmented_reduce(values, offsets, min), {inf, 1, inf, 4}));
  EXPECT_TRUE(holds(segmented_reduce(fu::zeros(0), fu::asarray({0, 0}), prod), {1}));
  EXPECT_TRUE(matches(segmented_reduce(values.reshape({3, 2}), fu::asarray({0, 2, 3}), sum),
                      {fu::f32, {2, 2}, {11, 4, 4, 9}}));
}

TEST(SegmentedReduce, TakesSkewedLengths) {
  const fu::array offsets = fu::asarray({0, 1, 2, 90'000, 90'003, 100'000});
  EXPECT_TRUE(holds(segmented_reduce(fu::ones(100'000), offsets, sum), {1, 1, 89'998, 3, 9997}));
}

TEST(SegmentedReduce, FoldsLongSegmentsOfWideRows) {
  constexpr int count = 9001;
  constexpr int width = 6;
  const std::vector<int> values = sample(count * width, 1000, 1);
  const fu::array rows = fu::asarray(values).reshape({count, 2, 3});
  const fu::array turned = permute_dims(stored(ascontiguousarray(transpose(rows))), {2, 1, 0});
  // Pieces are 64 rows long, so these fall on, beside and between their edges.
  const std::vector<int> offsets{3, 64, 64, 65, 127, 4096, 8999};

  host_array sums{fu::i64, {6, 2, 3}, std::vector<real>(6 * width)};
  host_array least{fu::i32, {6, 2, 3}, std::vector<real>(6 * width, INT32_MAX)};
  for (int at = 0; at < 6 * width; ++at) {
    for (int row = offsets[at / width]; row < offsets[at / width + 1]; ++row) {
      const real value = values[row * width + at % width];
      sums.values[at] += value;
      least.values[at] = std::min(least.values[at], value);
    }
  }
  EXPECT_TRUE(matches(segmented_reduce(rows, fu::asarray(offsets), sum), sums));
  EXPECT_TRUE(matches(segmented_reduce(turned, fu::asarray(offsets), min), least));
}

TEST(SegmentedReduce, StoresOnlyThePartOfALazyArrayThatItIsGiven) {
  const fu::array part = fu::arange(std::int64_t{1} << 40).slice({fu::range(0, 4000)});
  EXPECT_TRUE(holds(segmented_reduce(part, fu::asarray({0, 1000, 4000}), max), {999, 3999}));
}

TEST(SegmentedReduce, TakesLongSegmentsOfAnyShape) {
  const fu::array offsets = fu::asarray({0, 1, 2000});
  std::vector<int> lengths(fu::max_rank, 1);
  lengths.front() = 2000;
  for (; lengths.size() >= fu::max_rank - 1; lengths.pop_back()) {
    EXPECT_TRUE(holds(segmented_reduce(fu::ones(lengths), offsets, sum).reshape(2), {1, 1999}));
  }
  const fu::array nothing = segmented_reduce(fu::ones({2000, 0}), offsets, sum);
  EXPECT_TRUE(matches(nothing, {fu::f32, {2, 0}, {}}));
}

TEST(SegmentedReduce, ThrowsBadOffsetsOfLongSegmentsAtTheRead) {
  const auto read = [](const std::vector<int>& offsets) {
    return segmented_reduce(stored(fu::ones(9000)), fu::asarray(offsets), sum).to_vector<float>();
  };
  EXPECT_ERROR(read({0, 9001}), "offset 9001");
  EXPECT_ERROR(read({9000, 8000, 0, 9000, 1}), "must not decrease");
}

TEST(SegmentedReduce, ThrowsBadOffsetsAtTheRead) {
  const auto read = [](const std::vector<int>& offsets) {
    return segmented_reduce(fu::ones(4), fu::asarray(offsets), sum).to_vector<float>();
  };
  EXPECT_ERROR(read({0, 5}), "segmented_reduce: offset 5", "length 4");
  EXPECT_ERROR(read({-1, 2}), "offset -1");
  EXPECT_ERROR(read({0, 3, 2}), "must not decrease", "position 2");
  EXPECT_ERROR(read({}), "no offsets");
}

TEST(Bincount, CountsAndWeighs) {
  const fu::array x = fu::asarray({3, 1, 3, 0});
  EXPECT_TRUE(matches(bincount(x), listed(fu::i64, {1, 1, 0, 2})));
  EXPECT_TRUE(holds(bincount(x, 5), {1, 1, 0, 2, 0}));
  EXPECT_TRUE(holds(bincount(x, fu::asarray({0.5F, 1.F, 2.F, 4.F})), {4, 1, 0, 2.5}));
  EXPECT_TRUE(holds(bincount(fu::zeros(0, fu::i32), 2), {0, 0}));
  EXPECT_TRUE(holds(bincount(fu::arange(90'000, fu::i32) % 3), {30'000, 30'000, 30'000}));
  EXPECT_ERROR(bincount(-x), "bincount: -3 is negative");
  EXPECT_ERROR(bincount(fu::ones(2)), "bincount", "f32");
}

TEST(Histogram, ClosesOnlyTheLastBin) {
  const fu::array x = upload(listed(fu::f32, {0, 1, 1.5, 2, 4, -1, 5, nan}));
  const auto [counts, edges] = histogram(x, 4, 0, 4);
  EXPECT_TRUE(matches(counts, listed(fu::i64, {1, 2, 1, 1})));
  EXPECT_TRUE(matches(edges, listed(fu::f32, {0, 1, 2, 3, 4})));
  EXPECT_TRUE(holds(histogram(x, fu::asarray({-1.F, 2.F, 9.F})).counts, {4, 3}));
  EXPECT_TRUE(holds(histogram(x.slice({fu::range(0, 7)}), 2).counts, {4, 3}));
  EXPECT_TRUE(holds(histogram(fu::ones(3), 2).edges, {0.5, 1, 1.5}));
  EXPECT_ERROR(histogram(x), "histogram", "finite");
  EXPECT_ERROR(histogram(x, 0, 0, 1), "histogram", "bins is 0");
  EXPECT_ERROR(histogram(x, fu::asarray({1.F, 0.F})).counts.item<int>(), "must not decrease");
}

}  // namespace
}  // namespace fusile_test
