#include <gmock/gmock.h>

#include <cmath>

#include "../support/hard_doubles.hpp"
#include "base/fail.hpp"
#include "math_interpreter.hpp"

// Software f64 against the host's, bit for bit, over f32 arithmetic as poor as Vulkan allows.
namespace fusile::math::testing {
namespace {

using fusile_test::hard_operands;
using graph::op;

/// The host's result, for an operation that may leave its later operands alone.
struct exact_function {
  op code;
  scalar (*on_host)(double a, double b, double c);
};

#define ROW(code, result)                                                          \
  exact_function {                                                                 \
    op::code, [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) { \
      return scalar(result);                                                       \
    }                                                                              \
  }
constexpr std::array exact_functions{ROW(add, a + b),           ROW(subtract, a - b),
                                     ROW(multiply, (a * b)),    ROW(mul_add, std::fma(a, b, c)),
                                     ROW(divide, a / b),        ROW(sqrt, std::sqrt(a)),
                                     ROW(negate, -a),           ROW(equal, a == b),
                                     ROW(not_equal, a != b),    ROW(less, a < b),
                                     ROW(less_equal, a <= b),   ROW(isnan, std::isnan(a)),
                                     ROW(floor, std::floor(a)), ROW(ceil, std::ceil(a)),
                                     ROW(trunc, std::trunc(a)), ROW(round_even, std::nearbyint(a))};
#undef ROW

class SoftFloat : public ::testing::TestWithParam<exact_function> {};

TEST_P(SoftFloat, GivesTheHostsBits) {
  interpreter run(single_operation(GetParam().code, f64), emulated_mode);
  for (const auto& [a, b, c] : hard_operands(20000)) {
    const scalar got = run(std::array<scalar, 3>{a, b, c});
    const scalar expected = GetParam().on_host(a, b, c);
    if (std::isnan(got.as<double>()) && std::isnan(expected.as<double>())) continue;
    ASSERT_EQ(got.bits(), expected.bits()) << fmt::format("at {:a}, {:a} and {:a}", a, b, c);
  }
}

INSTANTIATE_TEST_SUITE_P(, SoftFloat, ::testing::ValuesIn(exact_functions), [](const auto& row) {
  return std::string(graph::traits(row.param.code).name);
});

TEST(SoftFloatNan, ComesOutOfArithmeticQuiet) {
  const scalar signalling(f64, 0x7ff0000000000001);
  for (const op code : {op::add, op::multiply, op::mul_add, op::divide, op::sqrt}) {
    interpreter run(single_operation(code, f64), emulated_mode);
    EXPECT_EQ(run(std::array<scalar, 3>{signalling, 1.0, 1.0}).bits() >> 51 & 0xfff, 0xfff);
  }
}

TEST(SoftFloatCasts, GiveTheHostsBits) {
  const auto operands = hard_operands(5000);
  for (const dtype other : {boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, f32}) {
    interpreter narrow(single_operation(op::cast, f64, other), emulated_mode);
    interpreter widen(single_operation(op::cast, other, f64), emulated_mode);
    const auto agrees = [](scalar got, scalar given) {
      const scalar expected = given.astype(got.type());
      return got.bits() == expected.bits() ||
             (std::isnan(got.as<double>()) && std::isnan(expected.as<double>()));
    };
    for (const auto& [a, b, c] : operands) {
      ASSERT_TRUE(agrees(narrow(a), a)) << fmt::format("{:a} to {}", a, other);
      // Runs of ones and zeros, at every length, make ties for the 64-bit integers too.
      const scalar bits(u64, std::rotl(scalar(b).bits(), 11) >> scalar(c).bits() % 64);
      for (const scalar x : {scalar(a).astype(other),
                             other == boolean ? scalar(true) : scalar(other, bits.bits())}) {
        ASSERT_TRUE(agrees(widen(x), x)) << fmt::format("{} {}", other, x);
      }
    }
  }
}

// These decide whether a sum or a saxpy stays near the speed of memory.
TEST(SoftFloatCost, SumsAndProductsOfNormalNumbersAreShort) {
  for (const op code : {op::add, op::multiply}) {
    interpreter run(single_operation(code, f64), emulated_mode);
    run(0.1, -3.0);
    EXPECT_LE(run.executed(), 100) << graph::traits(code).name;
  }
}

}  // namespace
}  // namespace fusile::math::testing
