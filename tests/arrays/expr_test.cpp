#include <cmath>
#include <functional>

#include "checks.hpp"
#include "traced.hpp"

namespace fusile_test {
namespace {

constexpr auto arithmetic = [](auto a, auto b) {
  return std::tuple(a + b, a - b, a * b, a / b, +a, -a, a<b, a <= b, a> b, a >= b, a == b, a != b,
                    a && b, a || b, !a, fu::where(a, a, b), fu::minimum(a, b), fu::maximum(a, b),
                    fu::abs(a));
};

TEST(Expr, ConvertsAndPromotesAsCppDoes) {
  expect_same_as_host<float, int>(arithmetic, {0, -1.5, 16777216, 3}, {2, -4, 16777217, 1});
  expect_same_as_host<std::uint8_t, std::int16_t>(arithmetic, {0, 255, 7}, {-128, -1, 7});
  expect_same_as_host<unsigned, long>(arithmetic, {0, 4294967295, 9}, {-1, -3, 9});
  expect_same_as_host<bool, bool>(arithmetic, {0, 1}, {1, 1});
}

TEST(Expr, ASignedIntegerBesideAnUnsignedOneWraps) {
  const auto [less, sum] = fu::map<int, unsigned>(
      [](auto a, auto b) { return std::pair(a < b, a + b); }, fu::asarray({-2}), fu::asarray({1U}));
  expect_all(
      {{"less", less, listed(fu::boolean, {0})}, {"sum", sum, listed(fu::u32, {4294967295})}});
}

TEST(Expr, IntegerOperators) {
  const auto f = [](auto a, auto b) {
    return std::tuple(a % b, a & b, a | b, a ^ b, ~a, a << b, a >> b, 100 % b, 1LL << b, a & 1U);
  };
  expect_same_as_host<std::int16_t, std::uint64_t>(f, {-32768, 77, -1}, {3, 12, 1});
  expect_same_as_host<int, std::int8_t>(f, {-1000, 77, 0}, {3, 20, 1});
}

TEST(Expr, WhatCppLeavesUndefinedHasAValue) {
  const auto [quotient, rest, left, right] = fu::map<int, std::int64_t>(
      [](auto a, auto count) {
        const auto b = fu::cast<int>(count);
        return std::tuple(a / b, a % b, a << count, a >> count);
      },
      upload(listed(fu::i32, {-7, lowest(fu::i32), 64})),
      upload(listed(fu::i64, {0x1p32L, -1, 32})));
  expect_all({{"quotient", quotient, listed(fu::i32, {0, lowest(fu::i32), 2})},
              {"rest", rest, listed(fu::i32, {0, 0, 0})},
              {"left", left, listed(fu::i32, {0, 0, 0})},
              {"right", right, listed(fu::i32, {-1, -1, 0})}});
}

TEST(Expr, HostNumbersKeepTheirTypes) {
  const auto f = [](auto x, auto n) {
    return std::tuple(x * 0.1, 0.1F * x, x / 4, 3 - n, n * 0.5F, n + 1LL, fu::pow(x, 0),
                      fu::fabs(n), fu::where(x > 0, 1, 2.5F), fu::where(true, n, 'a'),
                      fu::maximum(x, 0), 7, true);
  };
  expect_same_as_host<float, short>(f, {-3, 0.7}, {-5, 32767});
}

TEST(Expr, AssignmentConvertsBack) {
  const auto f = [](auto x, auto byte) {
    decltype(x) total{};
    total += byte;
    ((total -= 1) *= x) /= 4;
    auto narrow = byte;
    narrow += 200;
    ((((narrow <<= 1) |= 3) &= 0xf7) ^= 0x55) >>= 1;
    narrow %= 100;
    decltype(byte) truncated = 0;
    truncated = x;
    const auto before = byte++;
    const auto after = ++byte;
    x--;
    return std::tuple(total, narrow, truncated, before, after, --x);
  };
  expect_same_as_host<float, std::uint8_t>(f, {2.5, 100.75, 0}, {255, 100, 0});
}

TEST(Expr, CastSaturatesOnTheHostToo) {
  const auto f = [](auto x, auto n) {
    return std::tuple(fu::cast<int>(x), fu::cast<std::uint8_t>(x), fu::cast<bool>(x),
                      fu::cast<std::int8_t>(n), fu::cast<float>(n), fu::abs(n));
  };
  expect_same_as_host<float, int>(f, {nan, inf, -3e9, -1.9, 0}, {200, -1, 16777217, -0x1p31L, 0});
  EXPECT_EQ(fu::cast<int>(3e9F), 2147483647);
  EXPECT_EQ(fu::cast<unsigned>(-1.0), 0);
}

TEST(Expr, WhereChoosesWholeTuples) {
  const auto f = [](auto a, auto b) {
    const auto first = fu::make_tuple(a, std::pair(0, a * a));
    const auto second = fu::make_tuple(b, std::pair(1, -1));
    const auto smaller = fu::where(a < b, first, second);
    return std::tuple(fu::get<0>(smaller), fu::get<1>(smaller).first, fu::get<1>(smaller).second);
  };
  expect_same_as_host<float, int>(f, {1.5, 9}, {2, 3});
}

TEST(Expr, TheStandardsTransparentFunctorsTrace) {
  const fu::array x = fu::asarray({1, 5});
  EXPECT_TRUE(holds(fu::map<int>(std::minus(), x, flip(x)), {-4, 4}));
  EXPECT_TRUE(matches(fu::map<int>(std::greater(), x, flip(x)), listed(fu::boolean, {0, 1})));
}

template <class T>
void expect_cmath_as_on_host() {
  const std::vector<real> special = special_values(fu::dtype_of<T>);
  const auto [left, right] = all_pairs(fu::dtype_of<T>, special);
  const auto exact = [](auto x, auto y) {
    return std::tuple(fu::fabs(x), fu::abs(x), fu::floor(x), fu::ceil(x), fu::trunc(x), fu::rint(x),
                      fu::nearbyint(x), fu::round(x), fu::isfinite(x), fu::isinf(x), fu::isnan(x),
                      fu::signbit(x), fu::copysign(x, y), fu::nextafter(x, y), fu::fmod(x, y),
                      fu::remainder(x, y), fu::fdim(x, y));
  };
  const auto ordering = [](auto x, auto y) {
    return std::tuple(fu::fmin(x, y), fu::fmax(x, y), fu::minimum(x, y), fu::maximum(x, y));
  };
  const auto only_traced = [](auto x, auto /*y*/) {
    return std::tuple(fu::cbrt(x), fu::exp2(x), fu::erfc(x));
  };
  expect_same_as_host<T, T>(exact, left.values, right.values);
  expect_same_as_host<T, T>(ordering, left.values, right.values, {.any_zero = true});
  // The C library's own error adds to the device's.
  expect_same_as_host<T, T>(only_traced, special, special, {.ulps = 6});
}

TEST(ExprMath, SpecialValuesAsOnTheHost) {
  expect_cmath_as_on_host<float>();
  expect_cmath_as_on_host<double>();
}

TEST(ExprMath, EachNameIsItsFunctionAndIsFoundUnqualified) {
  using namespace fusile;  // for the host numbers, which bring no namespace
  using namespace std;
  const auto f = [](auto x, auto y) {
    return tuple(sqrt(x), hypot(x, y), pow(x, y), exp(x), expm1(x), log(x), log2(x), log10(x),
                 log1p(x), sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, y), sinh(x),
                 cosh(x), tanh(x), asinh(x), acosh(y), atanh(x), erf(x), fma(x, y, x));
  };
  expect_same_as_host<float, float>(f, {0.3, 0.8}, {1.5, 4}, {.ulps = 6});

  EXPECT_EQ(sqrt(9), 3);
  EXPECT_EQ(pow(2.F, 3), 8);
  EXPECT_EQ(fma(2, 3.F, 1.0), 7);
  EXPECT_EQ(abs(-3L), 3);
  EXPECT_FALSE(isnan(1));
  EXPECT_EQ(get<0>(make_tuple(fdim(5, 3))), 2);
  static_assert(is_same_v<decltype(sqrt(declval<fu::array>())), fu::array>);
  static_assert(is_same_v<decltype(fu::pow(declval<fu::array>(), 2)), fu::array>);
  static_assert(is_same_v<decltype(fu::where(declval<fu::array>(), 1, 2)), fu::array>);
}

TEST(ExprMath, HostNumbersFollowCmathAndNotTheArrayApi) {
  EXPECT_EQ(fu::round(2.5F), 3);
  EXPECT_EQ(fu::remainder(7.F, 2.F), -1);
  EXPECT_TRUE(std::isnan(fu::minimum(1.F, std::nanf(""))));
  EXPECT_TRUE(std::isnan(fu::maximum(std::nanf(""), 1)));
}

}  // namespace
}  // namespace fusile_test
