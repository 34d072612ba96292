#include "checks.hpp"

namespace fusile_test {
namespace {

using fu::pad_mode;

TEST(Pad, FillsMarginsAsNumpyDoes) {
  const fu::array x = fu::asarray({1, 2, 3});
  EXPECT_TRUE(holds(pad(x, {{2, 1}}), {0, 0, 1, 2, 3, 0}));
  EXPECT_TRUE(holds(pad(x, {{0, 2}}, -7), {1, 2, 3, -7, -7}));
  EXPECT_TRUE(holds(pad(x, {{1, 0}}, pad_mode::constant), {0, 1, 2, 3}));
  EXPECT_TRUE(holds(pad(x, {{5, 4}}, pad_mode::edge), {1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3}));
  EXPECT_TRUE(holds(pad(x, {{5, 4}}, pad_mode::reflect), {2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3}));
  EXPECT_TRUE(holds(pad(x, {{5, 4}}, pad_mode::symmetric), {2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1}));
  EXPECT_TRUE(holds(pad(x, {{5, 4}}, pad_mode::wrap), {2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1}));
  EXPECT_TRUE(holds(pad(fu::asarray({4}), {{2, 1}}, pad_mode::reflect), {4, 4, 4, 4}));
}

TEST(Pad, TakesEachAxisOfAView) {
  const fu::array x = transpose(fu::asarray({1, 3, 2, 4}).reshape({2, 2}));
  EXPECT_TRUE(matches(pad(x, {{1, 0}, {0, 1}}), {fu::i32, {3, 3}, {0, 0, 0, 1, 2, 0, 3, 4, 0}}));
  EXPECT_TRUE(
      matches(pad(x, {{1, 0}}, pad_mode::wrap), {fu::i32, {3, 3}, {4, 3, 4, 2, 1, 2, 4, 3, 4}}));
  EXPECT_TRUE(matches(pad(x, {{0, 0}, {1, 1}}, pad_mode::edge),
                      {fu::i32, {2, 4}, {1, 1, 2, 2, 3, 3, 4, 4}}));
}

TEST(Pad, FusesIntoItsReader) {
  const fu::array x = stored(fu::ones({300, 300}));
  for (const pad_mode mode : {pad_mode::constant, pad_mode::edge, pad_mode::reflect}) {
    const real count = mode == pad_mode::constant ? 300 * 300 : 304 * 304;
    const cost spent = cost_of([&] { EXPECT_TRUE(holds(sum(pad(x, {{2, 2}}, mode)), {count})); });
    EXPECT_LT(spent.extra_bytes, 50'000U);
  }
}

TEST(Pad, TakesEmptyArraysAndRefusesBadWidths) {
  const fu::array none = fu::zeros({0, 2});
  EXPECT_TRUE(matches(pad(none, {{1, 0}}, 5), {fu::f32, {1, 3}, {5, 5, 5}}));
  EXPECT_EQ(pad(none, {{0, 0}, {1, 1}}, pad_mode::edge).shape(), fu::shape({0, 4}));
  EXPECT_TRUE(holds(pad(fu::asarray(3), {{1, 1}}, pad_mode::wrap), {3}));
  EXPECT_ERROR(pad(none, {{1, 1}}, pad_mode::edge), "pad: shape (0, 2) has no elements");
  EXPECT_ERROR(pad(none, {{1, -1}}), "pad: the width (1, -1) is negative");
  EXPECT_ERROR(pad(none, {{INT64_MAX, 1}}), "pad: ", "too large");
  EXPECT_ERROR(pad(none, {{1, 1}, {1, 1}, {1, 1}}), "pad: there are 3 widths for shape (0, 2)");
  EXPECT_ERROR(pad(fu::ones(2, fu::u8), {{1, 1}}, 300), "pad: ", "300");
}

}  // namespace
}  // namespace fusile_test
