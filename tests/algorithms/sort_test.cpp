#include <algorithm>

#include <fusile/algorithms/sort.hpp>
#include <fusile/ordering.hpp>

#include "ranges.hpp"

namespace fusile_test {
namespace {

template <class Less>
void expect_stable_sorts(const Less& less) {
  for (const int size : sample_sizes) {
    const ints keys = sample(size, 3000);
    ints order(size);
    for (int i = 0; i < size; ++i) order[i] = i;
    device_ints k = keys;
    device_ints v = order;
    fu::stable_sort_by_key(k.begin(), k.end(), v.begin(), less);
    std::ranges::stable_sort(order, less, [&](int i) { return keys[i]; });
    ASSERT_EQ(v.to_vector(), order) << size;
    for (int& entry : order) entry = keys[entry];
    ASSERT_EQ(k.to_vector(), order) << size;
  }
}

TEST(Sort, IsStableForPlainKeys) { expect_stable_sorts(std::greater<int>()); }
TEST(Sort, IsStableForAComparator) { expect_stable_sorts(fewer_tens); }

TEST(Sort, OrdersAPermutationWithinAPart) {
  constexpr int size = 100'003;
  ints numbers(size);
  for (int i = 0; i < size; ++i) numbers[i] = i * 7919 % size;
  device_ints v = numbers;
  EXPECT_EQ(fu::is_sorted_until(v.begin(), v.end()) - v.begin(), 13);
  fu::sort(v.begin() + 3, v.end() - 2);
  std::sort(numbers.begin() + 3, numbers.end() - 2);
  EXPECT_EQ(v.to_vector(), numbers);
  EXPECT_FALSE(fu::is_sorted(v.begin(), v.end()));
  EXPECT_TRUE(fu::is_sorted(v.begin() + 3, v.end() - 2));
  EXPECT_TRUE(fu::is_sorted(v.begin(), v.begin()));
}

TEST(Sort, KeepsZerosInOrderAndPutsNanLast) {
  fu::device_vector<float> keys(upload(listed(fu::f32, {0.0, nan, -0.0, -1, 0.0, 2})));
  device_ints values = ints{0, 1, 2, 3, 4, 5};
  fu::sort_by_key(keys.begin(), keys.end(), values.begin());
  EXPECT_EQ(values.to_vector(), (ints{3, 0, 2, 4, 5, 1}));
  fu::stable_sort(keys.begin(), keys.end(), std::greater<>());
  EXPECT_TRUE(holds(keys.array(), {2, 0.0, -0.0, 0.0, -1, nan}));
}

TEST(Sort, OrdersZippedRangesAsTuples) {
  device_ints a = ints{2, 1, 2, 1};
  device_ints b = ints{0, 9, -5, 3};
  const auto rows = fu::make_zip_iterator(a.begin(), b.begin());
  fu::sort(rows, rows + 4);
  EXPECT_EQ(a.to_vector(), (ints{1, 1, 2, 2}));
  EXPECT_EQ(b.to_vector(), (ints{3, 9, -5, 0}));
}

TEST(Sort, TakesOneLaunchForFewKeys) {
  constexpr int size = 512;
  ints numbers = sample(size, 1000);
  // The greatest key ties with what pads a tile.
  numbers[0] = numbers[size / 2] = std::numeric_limits<int>::max();
  for (const int count : {size, size - 1}) {
    numbers.resize(count);
    device_ints v = numbers;
    fu::sort(v.begin(), v.end());
    EXPECT_EQ(cost_of([&] { fu::eval(v); }).launches, 1U);
    ints expected = numbers;
    std::ranges::sort(expected);
    EXPECT_EQ(v.to_vector(), expected);
  }
}

TEST(Sort, TakesOneExtraCopy) {
  constexpr int size = 400'000;
  device_ints keys = sample(size, 1 << 30);
  device_ints values = sample(size, 9);
  const auto copies = [&](const auto& work) {
    const cost spent = cost_of([&] {
      work();
      fu::eval(keys, values);
    });
    return static_cast<double>(spent.extra_bytes) / (size * sizeof(int));
  };
  EXPECT_LT(copies([&] { fu::sort(keys.begin(), keys.end()); }), 1.5);
  EXPECT_LT(copies([&] { fu::sort(keys.begin(), keys.end(), fewer_tens); }), 1.5);
  EXPECT_LT(copies([&] { fu::sort_by_key(keys.begin(), keys.end(), values.begin()); }), 2.5);
}

TEST(Sort, LeavesPendingReadersAndRefusesShortValues) {
  device_ints v = ints{3, 1, 2};
  const fu::array doubled = v.array() * 2;
  device_ints values(2);
  EXPECT_ERROR(fu::sort_by_key(v.begin(), v.end(), values.begin()), "sort_by_key");
  EXPECT_EQ(v.to_vector(), (ints{3, 1, 2}));
  fu::sort(v.begin(), v.end());
  EXPECT_EQ(v.to_vector(), (ints{1, 2, 3}));
  EXPECT_TRUE(holds(doubled, {6, 2, 4}));
}

TEST(Sort, SharesItsNameWithTheSortsOfArraysAndOfTheHost) {
  std::vector<fu::array> arrays{fu::asarray({2, 1}), fu::asarray({5})};
  // NOLINTNEXTLINE(modernize-use-ranges): the lookup of this name is under test.
  sort(arrays.begin(), arrays.end(),
       [](const auto& a, const auto& b) { return a.size() < b.size(); });
  EXPECT_TRUE(holds(fu::sort(arrays.back()), {1, 2}));
}

}  // namespace
}  // namespace fusile_test
