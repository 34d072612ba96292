#include "vectors.hpp"

namespace fusile_test {
namespace {

using namespace fu::placeholders;
using int_tuple = std::tuple<int, int>;

TEST(Iterators, GenerateElements) {
  EXPECT_TRUE(yields(fu::make_constant_iterator(int_pair(1, 2)), {{1, 2}, {1, 2}}));
  const fu::counting_iterator<int> from(-1);
  EXPECT_TRUE(yields(from + 2, {1, 2, 3}));
  EXPECT_EQ(from[4], 3);
  EXPECT_EQ(from - fu::counting_iterator<int>(5), -6);
  EXPECT_EQ(fu::make_counting_iterator(3.1F) - fu::make_counting_iterator(0.1F), 3);
  const fu::counting_iterator<std::uint8_t> bytes(254);
  EXPECT_EQ((bytes + 300) - bytes, 300);
  EXPECT_TRUE(yields(bytes, {254, 255, 0}));
}

TEST(Iterators, NestForReading) {
  const device_ints v{10, 11, 12, 13, 14, 15, 16};
  const auto thirds = fu::make_strided_iterator(v.rbegin(), 3);
  EXPECT_TRUE(yields(thirds, {16, 13, 10}));
  EXPECT_EQ(fu::make_strided_iterator(v.rend(), 3) - thirds, 3);
  EXPECT_TRUE(yields(fu::make_strided_iterator(v.end() - 1, -2), {16, 14, 12, 10}));

  const auto alternating = fu::make_transform_iterator(fu::make_counting_iterator(0), _1 % 2 * 2);
  const auto zipped = fu::make_zip_iterator(thirds, fu::make_counting_iterator(100));
  const auto picked = fu::make_permutation_iterator(zipped, alternating);
  auto sums = fu::make_transform_iterator(picked, fu::make_zip_function(std::plus<int>()));
  EXPECT_TRUE(yields(fu::make_reverse_iterator(sums + 4), {112, 116, 112, 116}));
  sums = sums + 1;
  EXPECT_EQ(*sums, 112);
  EXPECT_EQ(picked[1], int_tuple(10, 102));
}

TEST(Iterators, NestForWriting) {
  device_ints a(6, -1);
  device_ints b(3);
  const device_ints order{2, 0, 1};
  const auto out = fu::make_zip_iterator(
      fu::make_permutation_iterator(fu::make_strided_iterator(a.rbegin(), 2), order.begin()),
      fu::make_transform_output_iterator(b.rbegin(), _1 * 10), fu::make_discard_iterator());
  const auto end = fu::tabulate_n(out, 3, [](auto i) { return fu::make_tuple(i, i + 1, i); });
  EXPECT_EQ(end - out, 3);
  EXPECT_TRUE(has(a, {-1, 0, -1, 2, -1, 1}));
  EXPECT_TRUE(has(b, {30, 20, 10}));

  out[1] = std::tuple(7, 8, 9);
  EXPECT_EQ(a[5], 7);
  EXPECT_EQ(b[1], 80);

  fu::sequence_n(fu::make_strided_iterator(a.end() - 2, -2), 3, 4);
  EXPECT_TRUE(has(a, {6, 0, 5, 2, 4, 7}));
}

TEST(Iterators, DiscardedWorkDoesNotRun) {
  const device_ints v{1, 2, 3};
  const cost spent = cost_of([&] {
    EXPECT_EQ(fu::transform(v.begin(), v.end(), fu::discard_iterator<>(), -_1),
              fu::discard_iterator<>(3));
    fu::synchronize();
  });
  EXPECT_EQ(spent.launches, 0U);
}

TEST(Iterators, ABadIndexIsThrownByEveryReadThatDependsOnIt) {
  const device_ints v{1, 2, 3};
  for (const int bad : {3, -1}) {
    const device_ints indices{0, bad};
    const auto picked = fu::make_permutation_iterator(v.begin(), indices.begin());
    device_ints out(2);
    fu::copy_n(picked, 2, out.begin());
    EXPECT_ERROR(out.to_vector(), "index " + std::to_string(bad), "out of range");
    EXPECT_ERROR(int(out[0]), "out of range");
    EXPECT_ERROR(fu::reduce(picked, picked + 2), "out of range");
    EXPECT_EQ(fu::reduce(picked, picked + 1), 1);
    fu::fill(out.begin(), out.end(), 4);
    EXPECT_TRUE(has(out, {4, 4}));
  }
}

TEST(Iterators, RefuseRangesThatDoNotFit) {
  device_ints a(3, 1);
  device_ints b(2, 1);
  EXPECT_ERROR(fu::fill_n(fu::make_zip_iterator(a.begin(), b.begin()), 3, {5, 5}), "too short");
  EXPECT_ERROR(
      fu::make_zip_iterator(b.end(), a.end()) - fu::make_zip_iterator(b.begin(), a.begin()),
      "2 and 3");
  EXPECT_ERROR(fu::fill_n(fu::make_strided_iterator(a.begin(), 2), 3, 5), "needs 3", "has 2");
  EXPECT_ERROR(fu::fill_n(a.rbegin() + 1, 3, 5), "needs 3", "has 2");
  EXPECT_ERROR(fu::make_strided_iterator(a.begin(), 0), "stride is 0");
  EXPECT_TRUE(has(a, {1, 1, 1}));
  EXPECT_TRUE(has(b, {1, 1}));
}

}  // namespace
}  // namespace fusile_test
