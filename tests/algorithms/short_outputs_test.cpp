// An algorithm that keeps a few of many lazy elements takes memory for its output alone.

#include "ranges.hpp"

namespace fusile_test {
namespace {

using namespace fu::placeholders;
using testing::ElementsAre;

constexpr int count = 3 << 20;

/// Less than a byte for each element.
constexpr std::uint64_t scratch_bytes = count / 2;

TEST(ShortOutputs, RunsAndSelectionsTakeNoMemoryForTheirInput) {
  const fu::counting_iterator<int> numbers(0);
  const auto keys = fu::make_transform_iterator(numbers, _1 >> 20);
  device_ints a(3);
  device_ints b(4);
  const auto expect_small = [](const auto& call) {
    EXPECT_LT(cost_of(call).extra_bytes, scratch_bytes);
  };

  expect_small([&] {
    fu::reduce_by_key(keys, keys + count, keys, fu::make_discard_iterator(), b.begin() + 1);
  });
  EXPECT_THAT(b.to_vector(), ElementsAre(0, 0, 1 << 20, 2 << 20));
  expect_small([&] { fu::unique_copy(keys, keys + count, a.rbegin()); });
  EXPECT_THAT(a.to_vector(), ElementsAre(2, 1, 0));
  const auto rows = fu::make_zip_iterator(keys, numbers);
  expect_small([&] {
    fu::copy_if(rows, rows + count, numbers, fu::make_zip_iterator(a.begin(), b.begin()),
                _1 % (1 << 20) == 5);
  });
  EXPECT_THAT(b.to_vector(), ElementsAre(5, (1 << 20) + 5, (2 << 20) + 5, 2 << 20));
}

TEST(ShortOutputs, OfArraysTakeNoMemoryForALazyInput) {
  const fu::array numbers = fu::arange(count, fu::i32);
  const cost spent = cost_of([&] { EXPECT_TRUE(holds(filter(numbers, numbers < 2), {0, 1})); });
  EXPECT_LT(spent.extra_bytes, sizeof(int) * count / 2);

  // More are kept than the first try had room for.
  const fu::array odd = nonzero(numbers % 2).front();
  EXPECT_EQ(odd.size(), count / 2);
  EXPECT_TRUE(all(odd == 2 * fu::arange(count / 2) + 1).item<bool>());
}

TEST(ShortOutputs, OfSearchesComputeOnlyTheElementsThatTheyRead) {
  const fu::counting_iterator<std::int64_t> numbers(0);
  const auto evens = fu::make_transform_iterator(numbers, _1 * 2);
  constexpr std::int64_t longest = std::int64_t{1} << 59;
  const cost spent = cost_of([&] {
    EXPECT_EQ(fu::lower_bound(numbers, numbers + longest, longest - 5) - numbers, longest - 5);
    EXPECT_EQ(fu::upper_bound(evens, evens + longest, longest) - evens, longest / 2 + 1);
    EXPECT_TRUE(holds(searchsorted(fu::arange(longest), fu::asarray({5, 77})), {5, 77}));
  });
  EXPECT_LT(spent.extra_bytes, scratch_bytes);
}

TEST(ShortOutputs, OneThatIsTooShortIsToldHowManyAreKept) {
  const fu::counting_iterator<int> numbers(0);
  device_ints out = {7, 8, 9};
  EXPECT_ERROR(fu::copy_if(numbers, numbers + 100'000, out.begin(), _1 % 2 == 0), "too short",
               "50000");
  EXPECT_THAT(out.to_vector(), ElementsAre(7, 8, 9));
}

TEST(LongOutputs, AreWrittenInPlaceUnlessSomethingElseSeesThem) {
  const fu::device_vector<int> numbers(stored(fu::arange(count, fu::i32)));
  const auto is_odd = [](auto number) { return number % 2 == 1; };
  std::vector<int> expected(count, -1);
  for (int i = 0; i < count / 2; ++i) expected[i] = 2 * i + 1;

  fu::device_vector<int> out(count, -1);
  fu::eval(out);
  EXPECT_EQ(out[7], -1);
  const cost spent = cost_of([&] {
    EXPECT_EQ(fu::copy_if(numbers.begin(), numbers.end(), out.begin(), is_odd) - out.begin(),
              count / 2);
    fu::eval(out);
  });
  EXPECT_LT(spent.extra_bytes, count);
  EXPECT_EQ(out[7], 15);
  EXPECT_TRUE(out.to_vector() == expected);

  const fu::array earlier = out.array();
  fu::copy_if(numbers.begin(), numbers.end(), out.begin(), [](auto number) { return number < 3; });
  EXPECT_EQ(out[2], 2);
  EXPECT_TRUE(earlier.to_vector<int>() == expected);
}

}  // namespace
}  // namespace fusile_test
