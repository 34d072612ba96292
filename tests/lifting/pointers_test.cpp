#include <cuda/atomic>
#include <cuda/std/mdspan>
#include <numeric>

#include "lifting.hpp"

namespace {

using Pointers = OnDevice;
using ::testing::Each, ::testing::ElementsAre, ::testing::HasSubstr;

template <class Vector>
auto* raw(Vector& values) {
  return thrust::raw_pointer_cast(values.data());
}

template <class F>
void for_each_index(int count, const F& f) {
  thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), count, f);
}

TEST_F(Pointers, ReadLazily) {
  thrust::device_vector<int> matrix(6);
  thrust::device_vector<int> sums(2);
  thrust::sequence(matrix.begin(), matrix.end());
  thrust::tabulate(sums.begin(), sums.end(), [rows = raw(matrix), width = 3](int row) {
    return std::accumulate(rows + row * width, rows + (row + 1) * width, 0);
  });
  thrust::fill(matrix.begin(), matrix.end(), 0);
  EXPECT_EQ(fusile::counters().kernels_launched, 0U);
  EXPECT_THAT(sums.to_vector(), ElementsAre(3, 12));
}

TEST_F(Pointers, AreAlsoIteratorsAndVectors) {
  thrust::device_vector<int> x{1, 2, 3};
  thrust::device_vector<std::pair<int, float>> y(3);
  for_each_index(3, [&x, backwards = x.rbegin(), start = x.data(), out = y.begin()](int i) {
    out[i] = {backwards[i] + 10 * start[i],
              static_cast<float>(x[i] + thrust::raw_pointer_cast(start)[0])};
  });
  EXPECT_THAT(y.to_vector(), ElementsAre(std::pair(13, 2), std::pair(22, 3), std::pair(31, 4)));
}

TEST_F(Pointers, AreRangesOfAlgorithms) {
  thrust::device_vector<int> x{3, 1, 2, 4};
  int* const p = raw(x);
  thrust::sort(thrust::device, p, p + 4);
  EXPECT_EQ(thrust::find_if(thrust::device, p, p + 4, [](int v) { return v > 2; }), p + 2);
  thrust::device_vector<int> sums(2);
  thrust::tabulate(sums.begin(), sums.end(), [p](int row) {
    return thrust::reduce(thrust::device, p + 2 * row, p + 2 * row + 2);
  });
  EXPECT_THAT(sums.to_vector(), ElementsAre(3, 7));
}

TEST_F(Pointers, WriteOnceInPlaceAndSpareCopies) {
  constexpr int count = 100'003;
  thrust::device_vector<int> x(count, 1);
  const auto increment = [p = raw(x)](int i) { ++p[i]; };
  for_each_index(count, increment);
  const thrust::device_vector<int> before = x;
  for_each_index(count, increment);
  fusile::reset_counters();
  for_each_index(count, increment);
  EXPECT_EQ(fusile::counters().kernels_launched, 1U);
  EXPECT_LT(fusile::counters().peak_bytes - fusile::counters().bytes_in_use, sizeof(int) * count);
  EXPECT_THAT(before.to_vector(), Each(2));
  EXPECT_THAT(x.to_vector(), Each(4));
}

TEST_F(Pointers, StayUsableOnTheHost) {
  thrust::device_vector<int> x(5000, 1);
  int* const p = raw(x);
  for (int turn = 1; turn < 4; ++turn) {
    for_each_index(5000, [p](int i) { p[i] *= 2; });
    EXPECT_EQ(p[4999], 1 << turn);
    p[0] += 1;
  }
  EXPECT_EQ(x[0], 15);
  for_each_index(1, [p](int i) { p[i] = 3; });
  EXPECT_EQ(thrust::device_vector<int>(p, p + 2)[0], 3);
}

TEST_F(Pointers, RunEffectsOnceBesideResults) {
  thrust::device_vector<int> calls(1);
  thrust::device_vector<int> x(1001);
  const auto next = [p = raw(calls)](int /*old*/) { return atomicAdd(p, 1); };
  thrust::transform(x.begin(), x.end(), x.begin(), next);
  EXPECT_EQ(thrust::reduce(x.begin(), x.end()), 500'500);
  thrust::transform_if(x.begin(), x.end(), x.begin(), next, [](int v) { return v < 10; });
  EXPECT_EQ(thrust::count(x.begin(), x.end(), 1010), 1);
  EXPECT_EQ(calls[0], 1011);
}

TEST_F(Pointers, ChangeElementsAtomically) {
  thrust::device_vector<int> words{0, 99, -99, 0, 0};
  thrust::device_vector<float> sums(2);
  for_each_index(1000, [p = raw(words), s = raw(sums)](int i) {
    if (i % 2 == 0) atomicAdd(p, 1);
    atomicMin(p + 1, i - 5);
    atomicMax(p + 2, i - 5);
    if (atomicCAS(p + 3, 0, 1) == 0) atomicAdd(p + 4, 1);
    atomicAdd(s + i % 2, 0.5F);
  });
  EXPECT_THAT(words.to_vector(), ElementsAre(500, -5, 994, 1, 1));
  EXPECT_THAT(sums.to_vector(), Each(250));
}

TEST_F(Pointers, ServeLibcuxxsViewsAndAtomics) {
  thrust::device_vector<int> cells(6);
  thrust::device_vector<unsigned> counts(3);
  const cuda::std::mdspan by_rows(raw(cells), 2, 3);
  for_each_index(6, [by_rows, p = raw(counts)](int i) {
    by_rows(i % 2, i / 2) = i;
    cuda::atomic_ref<unsigned, cuda::thread_scope_device>(p[0]).fetch_add(i);
    atomicInc(p + 1, 3);
    atomicDec(p + 2, 4);
  });
  EXPECT_THAT(cells.to_vector(), ElementsAre(0, 2, 4, 1, 3, 5));
  EXPECT_THAT(counts.to_vector(), ElementsAre(15, 2, 4));
  using lengths = cuda::std::extents<int, 3, std::dynamic_extent>;
  const cuda::std::mdspan<const int, lengths, cuda::std::layout_left> by_columns(raw(cells), 2);
  EXPECT_EQ(by_columns(1, 1), 3);
}

TEST_F(Pointers, SortARowInEachCall) {
  constexpr int rows = 7;
  constexpr int width = 111;
  std::vector<unsigned> words = sample_words(rows * width);
  thrust::device_vector<unsigned> sorted(words.size());
  thrust::device_vector<unsigned> keys(words);
  thrust::device_vector<int> order(words.size());
  thrust::sequence(order.begin(), order.end());
  const auto by_last_digit = [](unsigned a, unsigned b) { return a % 10 < b % 10; };
  for_each_index(rows, [=, length = width, s = raw(sorted), k = raw(keys),
                        o = raw(order)](std::ptrdiff_t row) {
    thrust::copy_n(thrust::seq, k + row * width, length, s + row * width);
    thrust::sort(thrust::seq, s + row * width, s + (row + 1) * width);
    thrust::sort_by_key(thrust::seq, k + row * width, k + (row + 1) * width, o + row * width,
                        by_last_digit);
  });
  std::vector<int> expected(words.size());
  std::iota(expected.begin(), expected.end(), 0);
  for (std::ptrdiff_t at = 0; at < std::ssize(words); at += width) {
    std::stable_sort(expected.begin() + at, expected.begin() + at + width,
                     [&](int a, int b) { return by_last_digit(words[a], words[b]); });
    std::sort(words.begin() + at, words.begin() + at + width);
  }
  EXPECT_EQ(sorted.to_vector(), words);
  EXPECT_EQ(order.to_vector(), expected);
}

TEST_F(Pointers, ChangeWideElementsAtomically) {
  thrust::device_vector<double> sums(2, 1);
  thrust::device_vector<unsigned long long> wide(2);
  testing::internal::CaptureStderr();
  for_each_index(1000, [s = raw(sums), w = raw(wide)](int i) {
    atomicAdd(s + i % 2, i * 0x1p-40);
    atomicAdd(w, 1ULL << 32U);
    atomicMax(w + 1, i);
  });
  const std::string notice = testing::internal::GetCapturedStderr();
  EXPECT_THAT(sums.to_vector(), ElementsAre(1 + 249'500 * 0x1p-40, 1 + 250'000 * 0x1p-40));
  EXPECT_THAT(wide.to_vector(), ElementsAre(1000ULL << 32U, 999));
  if (notice.find("atomic operation on 64 bits") != std::string::npos) {
    fusile::reset_counters();
    GTEST_SKIP() << "this device has no atomics of 64 bits, so they ran on the host";
  }
}

TEST_F(Pointers, OutsideTheirVectorAreErrors) {
  thrust::device_vector<int> x(4, 1);
  thrust::device_vector<int> y(4);
  thrust::tabulate(y.begin(), y.end(), [p = raw(x)](int i) { return p[i - 1]; });
  EXPECT_THAT(error_of([&] { y.to_vector(); }),
              HasSubstr("read outside a vector of 4 elements, at index -1"));
  y.assign(4, 0);
  EXPECT_THAT(error_of([&] { for_each_index(5, [p = raw(y)](int i) { p[i] = 7; }); }),
              HasSubstr("wrote outside a vector of 4 elements, at index 4"));
  EXPECT_THAT(x.to_vector(), Each(1));
  const auto read_at = [&](auto index) {
    thrust::tabulate(y.begin(), y.end(), [p = raw(x) + 1, index](int) { return p[index]; });
    return error_of([&] { y.to_vector(); });
  };
  EXPECT_THAT(read_at(INT_MIN), HasSubstr("at index -2147483647"));
  EXPECT_THAT(read_at(UINT_MAX), HasSubstr("at index 4294967296"));
  EXPECT_THAT(read_at(std::int64_t{1} << 32U), HasSubstr("at index 4294967297"));
  EXPECT_EQ(read_at(-1), "nothing was thrown");
  y = {0, 9, 1, 2};
  EXPECT_THAT(error_of([&] {
                thrust::sort(y.begin(), y.end(),
                             [p = raw(x)](int a, int b) { return p[a] < p[b]; });
              }),
              HasSubstr("at index 9"));
}

TEST_F(Pointers, ServeOperatorsWhichSeeOnlyRealElements) {
  for (const int count : {3, 1000, 20'011}) {
    thrust::device_vector<int> keys(count);
    thrust::device_vector<int> order(count);
    thrust::sequence(keys.begin(), keys.end(), count, -1);
    thrust::sequence(order.begin(), order.end(), 1000);
    const auto less = [p = raw(keys)](int a, int b) { return p[a - 1000] < p[b - 1000]; };
    const auto least = [less](int a, int b) { return less(b, a) ? b : a; };
    EXPECT_EQ(*thrust::min_element(order.begin(), order.end(), less), 999 + count);
    EXPECT_EQ(thrust::reduce(order.begin(), order.end(), 1000, least), 999 + count);
    thrust::sort(order.begin(), order.end(), less);
    EXPECT_TRUE(thrust::is_sorted(order.begin(), order.end(), less));
    EXPECT_EQ(thrust::lower_bound(order.begin(), order.end(), 1000, less), order.end() - 1);
    thrust::inclusive_scan(order.begin(), order.end(), order.begin(), least);
    EXPECT_THAT(order.to_vector(), Each(999 + count));
  }
}

TEST_F(Pointers, PrintInTheOrderOfTheElements) {
  ::testing::internal::CaptureStdout();
  for_each_index(3, [](int i) {
    for (int j = 0; j < i; ++j)
      printf("%d/%ld %s %.1f%%\n", i, -1L - j, j == 0 ? "first" : "later", i * 0.5);
  });
  EXPECT_EQ(::testing::internal::GetCapturedStdout(),
            "1/-1 first 0.5%\n2/-1 first 1.0%\n2/-2 later 1.0%\n");
}

}  // namespace
