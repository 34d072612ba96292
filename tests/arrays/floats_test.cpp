#include <cmath>

#include "checks.hpp"

// The operations on floats that have one right answer.
namespace fusile_test {
namespace {

real larger(real x, real y) { return std::isnan(x) || x > y ? x : y; }
real smaller(real x, real y) { return std::isnan(x) || x < y ? x : y; }

real python_remainder(real x, real y) {
  const real rest = std::fmod(x, y);
  if (rest == 0) return std::copysign(0.L, y);
  return (rest < 0) != (y < 0) ? rest + y : rest;
}

real next_after(real from, real towards, fu::dtype type) {
  const real nudged = std::nextafter(from, towards);
  if (std::isnan(nudged) || from == towards) return nudged;
  if (std::isinf(from)) return std::copysign(highest(type), from);
  const real next = from + (towards > from ? 1 : -1) * ulp(nudged, type);
  return next == 0 ? std::copysign(0.L, from) : next;
}

/// The reference is itself rounded to 64 bits, which can turn a near tie into a tie.
constexpr tolerance nearest{.ulps = 0.5L};

TEST(Floats, ArithmeticOnEveryPairOfSpecialValues) {
  for (const fu::dtype type : float_types()) {
    const auto pairs = all_pairs(type, special_values(type));
    const auto each = [&](const std::function<real(real, real)>& f) {
      return combined(pairs.first, pairs.second, type, f);
    };
    const fu::array a = upload(pairs.first);
    const fu::array b = upload(pairs.second);
    expect_all(
        {
            {"add", a + b, each(std::plus()), nearest},
            {"subtract", a - b, each(std::minus()), nearest},
            {"multiply", a * b, each(std::multiplies()), nearest},
            {"fmod", fmod(a, b), each(fmodl)},
            {"remainder", remainder(a, b), each(python_remainder), nearest},
            {"%", a % b, each(python_remainder), nearest},
            {"maximum", maximum(a, b), each(larger), {.any_zero = true}},
            {"minimum", minimum(a, b), each(smaller), {.any_zero = true}},
            {"fmax", fmax(a, b), each(fmaxl), {.any_zero = true}},
            {"fmin", fmin(a, b), each(fminl), {.any_zero = true}},
            {"clip from above", clip(a, {}, b), each(smaller), {.any_zero = true}},
            {"clip from below", clip(a, b), each(larger), {.any_zero = true}},
            {"imag", imag(a), each([](real, real) { return real{0}; })},
            {"clip",
             clip(a, -2, b),
             each([](real x, real y) { return smaller(larger(x, -2), y); }),
             {.any_zero = true}},
            {"copysign", copysign(a, b), each(copysignl)},
            {"nextafter", nextafter(a, b),
             each([=](real x, real y) { return next_after(x, y, type); })},
        },
        {pairs.first, pairs.second});
  }
}

TEST(Floats, SignsRoundingAndClasses) {
  for (const fu::dtype type : float_types()) {
    const host_array values = listed(type, special_values(type));
    const auto each = [&](const std::function<real(real)>& f) {
      return transformed(values, type, f);
    };
    const auto truth = [&](bool (*f)(real)) { return transformed(values, fu::boolean, f); };
    const fu::array x = upload(values);
    expect_all(
        {
            {"negative", -x, each(std::negate())},
            {"positive", +x, values},
            {"real", fu::real(x), values},
            {"conj", conj(x), values},
            {"abs", abs(x), each(fabsl)},
            {"sign",
             sign(x),
             each([](real v) { return v == 0 || std::isnan(v) ? v : std::copysign(1.L, v); }),
             {.any_zero = true}},
            {"square", square(x), each([](real v) { return v * v; }), nearest},
            {"floor", floor(x), each(floorl)},
            {"ceil", ceil(x), each(ceill)},
            {"trunc", trunc(x), each(truncl)},
            {"round", round(x), each(rintl)},
            {"isfinite", isfinite(x), truth([](real v) { return std::isfinite(v); })},
            {"isinf", isinf(x), truth([](real v) { return std::isinf(v); })},
            {"isnan", isnan(x), truth([](real v) { return std::isnan(v); })},
            {"signbit", signbit(x), truth([](real v) { return std::signbit(v); })},
        },
        {values});
  }
}

TEST(Floats, FloorDivideUsesTheTrueQuotient) {
  for (const fu::dtype type : float_types()) {
    const auto [left, right] =
        all_pairs(type, {0.L, -0.L, 1, -1, rounded(0.1L, type), 0.25, -2.5, 7, -7, 49, nan});
    const host_array expected =
        combined(left, right, type, [](real x, real y) { return std::floor(x / y); });
    EXPECT_TRUE(matches(floor_divide(upload(left), upload(right)), expected, {}, {left, right}));
  }
}

TEST(Floats, ExactQuotientsAndRootsAreExact) {
  const fu::array whole = fu::arange(1, 4000, fu::f32);
  const host_array expected = download(whole);
  expect_all({{"divide", whole * 49 / 49, expected}, {"sqrt", sqrt(whole * whole), expected}});
}

TEST(Floats, AlgebraIsNotSimplified) {
  const fu::array x = upload(listed(fu::f32, {inf, nan, -0.L, 1}));
  const fu::array large = fu::asarray({1e8F});
  expect_all({{"x - x", x + -x, listed(fu::f32, {nan, nan, 0, 0})},
              {"x * 0", x * 0, listed(fu::f32, {nan, nan, -0.L, 0})},
              {"x + 0", x + 0, listed(fu::f32, {inf, nan, 0, 1})},
              {"x + large - large", x + large - large, listed(fu::f32, {inf, nan, 0, 0})}});
}

}  // namespace
}  // namespace fusile_test
