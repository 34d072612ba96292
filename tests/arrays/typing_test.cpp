#include "checks.hpp"
#include "mirrored.hpp"

namespace fusile_test {
namespace {

fu::array of(fu::dtype type) { return fu::ones({2}, type); }

TEST(Typing, PromotionFollowsTheArrayApiAndNumPy) {
  using enum fu::dtype;
  const std::vector<dtypes> table{
      {boolean, i8, i8}, {boolean, f16, f16}, {i8, i32, i32},  {u8, u64, u64},
      {i8, u8, i16},     {i8, u16, i32},      {i32, u32, i64}, {i64, u32, i64},
      {i32, u16, i32},   {f16, f32, f32},     {f32, f64, f64}, {u8, f16, f16},
      {i16, f16, f32},   {i16, f32, f32},     {i32, f32, f64}, {u64, f16, f64}};
  for (const dtypes& row : table) {
    EXPECT_EQ(result_type(row[0], row[1]), row[2]);
    EXPECT_EQ((of(row[0]) + of(row[1])).dtype(), row[2]);
    EXPECT_EQ(where(of(boolean), of(row[1]), of(row[0])).dtype(), row[2]);
  }
  EXPECT_ERROR(of(i8) + of(u64), "add", "i8", "u64");
}

TEST(Typing, MixedOperandsKeepTheirValues) {
  const fu::array negative = upload(listed(fu::i8, {-1, -128}));
  const fu::array large = upload(listed(fu::u32, {4294967295, 128}));
  expect_all({{"less", negative < large, listed(fu::boolean, {1, 1})},
              {"add", negative + large, listed(fu::i64, {4294967294, 0})},
              {"times a float", negative * fu::asarray({0.5F}), listed(fu::f32, {-0.5, -64})}});
}

TEST(Typing, AScalarTakesTheArraysType) {
  EXPECT_EQ((of(fu::u8) + 255).dtype(), fu::u8);
  EXPECT_EQ((1LL - of(fu::i16)).dtype(), fu::i16);
  EXPECT_EQ((of(fu::i64) * 2U).dtype(), fu::i64);
  EXPECT_EQ((of(fu::f16) * 2).dtype(), fu::f16);
  EXPECT_EQ((of(fu::f32) * 0.1).dtype(), fu::f32);
  EXPECT_EQ(where(of(fu::boolean), of(fu::i8), 0).dtype(), fu::i8);
  EXPECT_EQ(clip(of(fu::f16), 0, 0.5).dtype(), fu::f16);
}

TEST(Typing, AFloatBesideIntegersAndAnythingBesideBooleansKeepsItsType) {
  EXPECT_TRUE(matches(of(fu::i16) * 0.5F, listed(fu::f32, {0.5, 0.5})));
  EXPECT_TRUE(matches(of(fu::boolean) + 2, listed(fu::i32, {3, 3})));
  EXPECT_EQ((of(fu::boolean) * 0.5F).dtype(), fu::f32);
  EXPECT_EQ(where(of(fu::boolean), 1.F, 0.F).dtype(), fu::f32);
  EXPECT_EQ((of(fu::i8) * 0.5).dtype(), fu::f64);
}

TEST(Typing, AnIntegerThatDoesNotFitIsAnError) {
  EXPECT_ERROR(of(fu::u8) + 256, "add", "256", "u8");
  EXPECT_ERROR(of(fu::u32) * -1, "multiply", "-1", "u32");
  EXPECT_ERROR(-129 - of(fu::i8), "subtract", "-129", "i8");
  EXPECT_ERROR(of(fu::i64) + ~0ULL, "add", "18446744073709551615", "i64");
}

TEST(Typing, FunctionsOfRealsTakeIntegersAsFloats) {
  EXPECT_TRUE(matches(sqrt(upload(listed(fu::u8, {4, 225}))), listed(fu::f32, {2, 15})));
  EXPECT_EQ(atan2(of(fu::i16), 1).dtype(), fu::f32);
  EXPECT_EQ(exp(of(fu::f16)).dtype(), fu::f16);
  EXPECT_EQ(log(of(fu::i32)).dtype(), fu::f64);
  EXPECT_EQ(hypot(of(fu::u64), of(fu::u8)).dtype(), fu::f64);
}

TEST(Typing, OperationsRefuseTypesTheyHaveNoMeaningFor) {
  const fu::array truth = of(fu::boolean);
  EXPECT_ERROR(truth + truth, "add", "boolean");
  EXPECT_ERROR(truth - truth, "subtract", "boolean");
  EXPECT_ERROR(truth / truth, "divide", "boolean");
  EXPECT_ERROR(-truth, "negative", "boolean");
  EXPECT_ERROR(of(fu::f32) & 1, "bitwise_and", "f32");
  EXPECT_ERROR(of(fu::f32) << 1, "bitwise_left_shift", "f32");
  EXPECT_ERROR(~of(fu::f16), "bitwise_invert", "f16");
}

TEST(Typing, CompoundAssignmentKeepsShapeAndType) {
  fu::array x = of(fu::i16);
  EXPECT_ERROR(x += 0.5F, "+=", "i16", "f32");
  EXPECT_ERROR(x *= fu::ones({3, 2}, fu::i16), "*=", "(2)", "(3, 2)");
  x += of(fu::i8);
  EXPECT_TRUE(matches(x, listed(fu::i16, {2, 2})));
}

template <class Axes>
concept reduces_max = requires(fu::array x, Axes along) { fu::max(x, along); };
static_assert(reduces_max<fu::axes> && !reduces_max<int>, "max(x, 0) must not pass for maximum");

TEST(Broadcasting, EveryPatternOfAxes) {
  const std::vector<std::vector<fu::shape>> cases{
      {{}, {}, {}},
      {{5}, {}, {5}},
      {{1}, {1027}, {1027}},
      {{3, 1}, {4}, {3, 4}},
      {{37, 256}, {256}, {37, 256}},
      {{37, 255}, {255}, {37, 255}},
      {{37, 64}, {37, 1}, {37, 64}},
      {{2001, 3}, {3}, {2001, 3}},
      {{2001, 3}, {2001, 1}, {2001, 3}},
      {{2, 1, 4, 1}, {3, 1, 5}, {2, 3, 4, 5}},
      {{0, 3}, {1, 3}, {0, 3}},
      {{2, 1}, {0}, {2, 0}},
  };
  for (const auto& shapes : cases) {
    const host_array a = counting(fu::i32, shapes[0]);
    const host_array b = noise(fu::i32, shapes[1], -999, 999);
    const auto difference = [&](const coordinates& at) { return a.at(at) - b.at(at); };
    EXPECT_TRUE(matches(upload(a) - upload(b), tabulate(fu::i32, shapes[2], difference)))
        << shapes[0] << " - " << shapes[1];
  }
}

TEST(Broadcasting, WhereTakesThreeShapes) {
  const fu::array chosen = where(upload({fu::boolean, {2, 1, 1}, {1, 0}}),
                                 upload({fu::i32, {2, 1}, {1, 2}}), fu::asarray({3, 4}));
  EXPECT_TRUE(matches(chosen, {fu::i32, {2, 2, 2}, {1, 1, 2, 2, 3, 4, 3, 4}}));
}

TEST(Broadcasting, OfPendingWork) {
  const mirrored column = mirrored(counting(fu::i32, {50, 1})).plus(1);
  const auto table = [](const coordinates& at) { return (at[0] + 1) * (at[1] + 1); };
  EXPECT_TRUE(
      matches(column.device * transpose(column.device), tabulate(fu::i32, {50, 50}, table)));
}

}  // namespace
}  // namespace fusile_test
