#include "math_accuracy.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "base/fail.hpp"
#include "math/float_format.hpp"

namespace fusile::math::testing {
namespace {

using graph::op;

class MathAccuracy : public ::testing::TestWithParam<real_function> {};

TEST_P(MathAccuracy, HoldsInEveryMode) {
  for (const dtype type : {f32, f64}) {
    for (const float_mode mode : all_modes) {
      const worst_case worst = measure(GetParam(), type, mode, 4000);
      EXPECT_LE(worst.ulps, GetParam().ulps)
          << fmt::format("{}, {}, at {} and {}", type, mode.name, worst.a, worst.b);
    }
  }
}

TEST_P(MathAccuracy, RoundsF16AlmostCorrectly) {
  const worst_case worst = measure(GetParam(), f16, all_modes.back(), 1000);
  EXPECT_LE(worst.ulps, 0.501) << fmt::format("at {} and {}", worst.a, worst.b);
}

INSTANTIATE_TEST_SUITE_P(, MathAccuracy,
                         ::testing::ValuesIn(real_functions().begin(), real_functions().end()),
                         [](const auto& row) {
                           return std::string(graph::traits(row.param.code).name);
                         });

class MathExactCases : public ::testing::TestWithParam<std::tuple<dtype, float_mode>> {
 protected:
  /// `code` as a function of one or two doubles.
  static auto function(op code) {
    const dtype type = std::get<dtype>(GetParam());
    return
        [type, run = interpreter(single_operation(code, type), std::get<float_mode>(GetParam()))](
            double a, double b = 0) mutable {
          return run(scalar(a).astype(type), scalar(b).astype(type)).as<double>();
        };
  }
};

TEST_P(MathExactCases, WholePowersAndRoots) {
  auto pow = function(op::pow);
  auto sqrt = function(op::sqrt);
  auto cbrt = function(op::cbrt);
  for (int n = -200; n <= 200; ++n) {
    EXPECT_EQ(pow(n, 1), n);
    EXPECT_EQ(pow(n, 2), n * n);
    EXPECT_EQ(pow(n, 3), n * n * n);
    EXPECT_EQ(pow(n * n, 0.5), std::abs(n));
    EXPECT_EQ(sqrt(n * n), std::abs(n));
    EXPECT_EQ(cbrt(n * n * n), n);
  }
}

TEST_P(MathExactCases, WholeQuotientsAtEveryScale) {
  const float_format format = format_of(std::get<dtype>(GetParam()));
  auto divide = function(op::divide);
  const int least = 1 - format.bias() - format.fraction_bits;
  for (const int exponent : {0, least, least + 20, least + 40, format.bias() - 16}) {
    const double unit = std::ldexp(1, exponent);
    for (int divisor = 1; divisor < 256; divisor += 6) {
      for (int quotient = 1; quotient < 128; quotient += 6) {
        ASSERT_EQ(divide(quotient * divisor * unit, divisor * unit), quotient)
            << divisor << " * 2^" << exponent;
      }
    }
  }
  EXPECT_EQ(divide(1169, 167), 7);
}

TEST_P(MathExactCases, QuotientsOfTinyDivisorsAreFinite) {
  const bool is_f32 = std::get<dtype>(GetParam()) == f32;
  const double divisor = is_f32 ? 1e-40F : 1e-310;
  const double dividend = 1e-10F;
  EXPECT_NEAR(function(op::divide)(dividend, divisor) / (dividend / divisor), 1,
              is_f32 ? 0x1p-23 : 0x1p-52);
}

TEST_P(MathExactCases, PowersOfTwoAndTen) {
  auto exp2 = function(op::exp2);
  auto log2 = function(op::log2);
  auto log10 = function(op::log10);
  for (int n = -126; n <= 127; ++n) {
    EXPECT_EQ(exp2(n), std::ldexp(1, n));
    EXPECT_EQ(log2(std::ldexp(1, n)), n);
  }
  for (int n = 0; n <= 10; ++n) EXPECT_EQ(log10(std::pow(10, n)), n);
}

TEST_P(MathExactCases, ValuesThatAnnexFFixes) {
  for (const op code : {op::exp, op::cos, op::cosh, op::erfc}) EXPECT_EQ(function(code)(0), 1);
  for (const op code : {op::tanh, op::erf}) EXPECT_EQ(function(code)(-HUGE_VAL), -1);
  EXPECT_EQ(function(op::expm1)(-HUGE_VAL), -1);
  EXPECT_EQ(function(op::erfc)(-HUGE_VAL), 2);
  EXPECT_EQ(function(op::pow)(-1, HUGE_VAL), 1);
  EXPECT_EQ(function(op::hypot)(-7, 0), 7);
}

TEST_P(MathExactCases, FloorDivideFollowsPython) {
  auto floor_divide = function(op::floor_divide);
  for (int a = -40; a <= 40; ++a) {
    for (const double b : {-7.0, -0.75, 0.0, 0.25, 3.0}) {
      const double expected = std::floor(a / b);
      EXPECT_THAT(floor_divide(a, b), ::testing::NanSensitiveDoubleEq(expected)) << a << ' ' << b;
    }
  }
  EXPECT_EQ(floor_divide(1, 0.1), 9);  // 0.1 is rounded up in both types
  EXPECT_EQ(floor_divide(-1, HUGE_VAL), -1);
  EXPECT_TRUE(std::signbit(floor_divide(0, -3)));
}

TEST_P(MathExactCases, QuotientsAndConversionsSeeSubnormalArguments) {
  const auto [type, mode] = GetParam();
  const auto least = scalar(type, 1).as<double>();
  auto floor_divide = function(op::floor_divide);
  EXPECT_EQ(floor_divide(-least, 1), -1);
  EXPECT_EQ(floor_divide(-7 * least, 2 * least), -4);
  EXPECT_EQ(floor_divide(0x1p120, least), HUGE_VAL);
  EXPECT_EQ(function(op::divide)(21 * least, -7 * least), -3);
  for (const dtype wanted : {boolean, f64}) {
    interpreter convert(single_operation(op::cast, type, wanted), mode);
    EXPECT_EQ(convert(scalar(type, 1)).as<double>(), wanted == boolean ? 1 : least);
  }
}

INSTANTIATE_TEST_SUITE_P(, MathExactCases,
                         ::testing::Combine(::testing::Values(f32, f64),
                                            ::testing::ValuesIn(all_modes)),
                         [](const auto& row) {
                           return fmt::format("{}_{}", std::get<0>(row.param),
                                              std::get<1>(row.param).name);
                         });

}  // namespace
}  // namespace fusile::math::testing
