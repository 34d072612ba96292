#include <numeric>

#include <fusile/algorithms/reduce.hpp>
#include <fusile/algorithms/scan.hpp>
#include <fusile/algorithms/transform.hpp>

#include "child_process.hpp"
#include "ranges.hpp"

namespace fusile_test {
namespace {

// Or the runs at other widths would repeat the usual one, unnoticed.
TEST(Subgroups, HaveTheWidthThatLavapipeWasTold) {
  const char* bits = std::getenv("LP_NATIVE_VECTOR_WIDTH");
  if (bits == nullptr) GTEST_SKIP() << "this run asks for no width";
  if (child_role().empty()) {
    EXPECT_THAT(run_child("logging", {{"FUSILE_LOG", "source"}}),
                testing::HasSubstr("WARP_SIZE " + std::to_string(std::stoi(bits) / 32) + "\n"));
  } else {
    EXPECT_TRUE(holds(fu::arange(2), {0, 1}));
  }
}

TEST(Scan, KeepsTheOrderOfTuplesAtEverySize) {
  for (const int size : sample_sizes) {
    std::vector<affine> maps = sample_maps(size);
    fu::device_vector<affine> v = maps;
    EXPECT_EQ(fu::inclusive_scan(v.begin(), v.end(), v.begin(), compose) - v.begin(), size);
    std::inclusive_scan(maps.begin(), maps.end(), maps.begin(), compose);
    ASSERT_EQ(v.to_vector(), maps) << size;

    fu::exclusive_scan(v.begin(), v.end(), v.begin(), affine(3, 5), compose);
    std::exclusive_scan(maps.begin(), maps.end(), maps.begin(), affine(3, 5), compose);
    ASSERT_EQ(v.to_vector(), maps) << size;
  }
}

TEST(Scan, WritesOverAShiftedPartOfItsInput) {
  for (const int size : few_sizes) {
    ints numbers = sample(size + 5, 100);
    device_ints v = numbers;
    fu::inclusive_scan(v.begin() + 1, v.end() - 4, v.begin() + 3);
    const ints before = numbers;
    std::inclusive_scan(before.begin() + 1, before.end() - 4, numbers.begin() + 3);
    ASSERT_EQ(v.to_vector(), numbers) << size;
  }
}

TEST(Scan, TakesInitialValuesAndTransforms) {
  const device_ints v = ints{1, 0, 2, 5};
  device_ints out(4);
  const auto written = [&](const auto& end) { return until(out, end); };
  const auto [first, last] = std::pair(v.begin(), v.end());
  const std::negate<int> minus;
  EXPECT_EQ(written(fu::exclusive_scan(first, last, out.begin())), (ints{0, 1, 1, 3}));
  EXPECT_EQ(written(fu::exclusive_scan(first, last, out.begin(), out[3])), (ints{3, 4, 4, 6}));
  EXPECT_EQ(written(fu::inclusive_scan(first, last, out.begin(), 2, fu::max_op{})),
            (ints{2, 2, 2, 5}));
  EXPECT_EQ(written(fu::transform_inclusive_scan(first, last, out.begin(), minus, std::plus<>())),
            (ints{-1, -1, -3, -8}));
  EXPECT_EQ(
      written(fu::transform_inclusive_scan(first, last, out.begin(), minus, 4, std::plus<>())),
      (ints{3, 3, 1, -4}));
  EXPECT_EQ(
      written(fu::transform_exclusive_scan(first, last, out.begin(), minus, 4, std::plus<>())),
      (ints{4, 3, 3, 1}));
}

TEST(Scan, AccumulatesInTheTypeOfItsInitialValue) {
  const fu::device_vector<std::uint8_t> v(3, 200);
  device_ints out(3);
  fu::exclusive_scan(v.begin(), v.end(), out.begin(), 0);
  EXPECT_EQ(out.to_vector(), (ints{0, 200, 400}));
}

TEST(Scan, JoinsEarlierTransformsAndWorksInPlace) {
  constexpr int size = 100'000;
  device_ints v = sample(size, 9);
  device_ints out(size);
  fu::eval(v);
  const cost alone = cost_of([&] {
    fu::inclusive_scan(v.begin(), v.end(), out.begin());
    fu::eval(out);
  });
  const cost fused = cost_of([&] {
    fu::transform(v.begin(), v.end(), v.begin(), [](auto x) { return x * x; });
    fu::transform(v.begin(), v.end(), v.begin(), std::negate<>());
    fu::inclusive_scan(v.begin(), v.end(), v.begin());
    fu::eval(v);
  });
  EXPECT_EQ(fused.launches, alone.launches);
  EXPECT_LT(fused.extra_bytes, size);
}

// Scans share memory for their tiles' totals, which is never cleared between them.
TEST(Scan, TakesNoTotalOfAnEarlierScanForItsOwn) {
  std::vector<fu::array> totals;
  for (int turn = 1; turn <= 20; ++turn) {
    const fu::array steps =
        fu::full({40'000 + 997 * (turn % 3)}, turn).astype(turn % 2 == 0 ? fu::u32 : fu::u64);
    totals.push_back(stored(cumulative_sum(steps)));
  }
  for (int turn = 1; turn <= 20; ++turn) {
    const fu::array& found = totals[turn - 1];
    EXPECT_TRUE(all(found == (fu::arange(found.size(), fu::u64) + 1) * turn).item<bool>()) << turn;
  }
}

TEST(Scan, HasMoreTilesThanThatMemoryHolds) {
  const std::uint64_t size = on_gpu_with(1) ? 600'000'001 : 70'000'001;
  const auto first = fu::make_counting_iterator<std::uint64_t>(0);
  const auto add_one_more = [](auto a, auto b) { return a + b + 1; };
  EXPECT_EQ(fu::reduce(first, first + size, std::uint64_t{0}, add_one_more), size * (size + 1) / 2);
}

TEST(Scan, RefusesAShortOutput) {
  const device_ints v(4, 1);
  device_ints out(3, 7);
  EXPECT_ERROR(fu::inclusive_scan(v.begin(), v.end(), out.begin()), "inclusive_scan", "3");
  EXPECT_ERROR(fu::exclusive_scan_by_key(v.begin(), v.end(), out.begin(), out.begin()),
               "exclusive_scan_by_key");
  EXPECT_EQ(out.to_vector(), ints(3, 7));
}

/// Ascending keys in runs of about `run` elements.
ints sample_keys(int count, int run) {
  ints keys = sample(count, run);
  std::transform_inclusive_scan(keys.begin(), keys.end(), keys.begin(), std::plus<>(),
                                [](int word) { return word == 0 ? 1 : 0; });
  return keys;
}

TEST(ByKey, ScansAndReducesEachRunInOrder) {
  for (const int size : sample_sizes) {
    const ints keys = sample_keys(size, size > 8192 ? 9000 : size % 7 + 1);
    const std::vector<affine> maps = sample_maps(size);
    std::vector<affine> running;
    std::vector<affine> totals;
    ints firsts;
    for (int i = 0; i < size; ++i) {
      if (i > 0 && keys[i] == keys[i - 1]) {
        totals.back() = compose(totals.back(), maps[i]);
      } else {
        totals.push_back(maps[i]);
        firsts.push_back(keys[i]);
      }
      running.push_back(totals.back());
    }

    device_ints k = keys;
    fu::device_vector<affine> v = maps;
    fu::device_vector<affine> out(size);
    fu::inclusive_scan_by_key(k.begin(), k.end(), v.begin(), out.begin(), std::equal_to<>(),
                              compose);
    ASSERT_EQ(out.to_vector(), running) << size;
    const auto [keys_end, end] = fu::reduce_by_key(k.begin(), k.end(), v.begin(), k.begin(),
                                                   v.begin(), std::equal_to<int>(), compose);
    ASSERT_EQ(until(k, keys_end), firsts) << size;
    ASSERT_EQ(until(v, end), totals) << size;
  }
}

TEST(ByKey, TakesAPredicateAndKeepsTheFirstKey) {
  const device_ints keys = ints{11, 12, 19, 20, 35, 31};
  const device_ints values = ints{1, 2, 3, 4, 5, 6};
  device_ints out(6);
  fu::exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin(), 10, same_tens);
  EXPECT_EQ(out.to_vector(), (ints{10, 11, 13, 10, 10, 15}));

  device_ints firsts(3);
  const auto ends = fu::reduce_by_key(keys.begin(), keys.end(), values.begin(), firsts.begin(),
                                      out.begin(), same_tens);
  EXPECT_EQ(firsts.to_vector(), (ints{11, 20, 35}));
  EXPECT_EQ(until(out, ends.second), (ints{6, 4, 11}));
  EXPECT_ERROR(fu::reduce_by_key(keys.begin(), keys.end(), values.begin(), out.begin(),
                                 firsts.begin() + 1, same_tens),
               "reduce_by_key");
  EXPECT_EQ(until(out, ends.second), (ints{6, 4, 11}));
}

TEST(ByKey, StoresNoComputedKeys) {
  constexpr int size = 200'000;
  const auto row = fu::make_transform_iterator(fu::make_counting_iterator<std::int64_t>(0),
                                               [](auto i) { return i / 50'000; });
  device_ints out(size);
  const cost spent = cost_of([&] {
    fu::inclusive_scan_by_key(row, row + size, fu::make_constant_iterator(1), out.begin());
    fu::eval(out);
  });
  EXPECT_LT(spent.extra_bytes, 2 * size * sizeof(int));
  EXPECT_EQ(out[150'001], 2);
}

}  // namespace
}  // namespace fusile_test
