#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "base/fail.hpp"
#include "math/float_format.hpp"
#include "math_accuracy.hpp"

// The operations whose results are defined bit for bit.
namespace fusile::math::testing {
namespace {

constexpr std::array integer_types{i8, i16, i32, i64, u8, u16, u32, u64};
constexpr std::array all_types{boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64};

bool is_nan(scalar x) { return std::isnan(x.as<double>()); }

::testing::AssertionResult same(scalar got, scalar expected) {
  if (got.bits() == expected.bits() || (is_nan(got) && is_nan(expected))) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << fmt::format("got {}, expected {}", got, expected);
}

/// Small numbers and those around the limits of each integer type, as `type` holds them.
std::vector<scalar> edge_values(dtype type) {
  std::vector<scalar> made = is_float(type) ? special_floats(type) : std::vector<scalar>{};
  for (const int bit : {1, 3, 5, 6, 7, 8, 15, 16, 31, 32, 63}) {
    for (const std::uint64_t size : {(1ULL << bit) - 1, 1ULL << bit}) {
      made.push_back(scalar(size).astype(type));
      made.push_back(scalar(i64, -size).astype(type));
    }
  }
  made.push_back(scalar(0).astype(type));
  return made;
}

using big = __int128;

big exact(scalar x) {
  return is_signed_integer(x.type()) ? big{x.as<std::int64_t>()} : big{x.bits()};
}

big wrapping_power(big base, big exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? wrapping_power(base, -exponent) : 0;
  if (exponent == 0) return 1;
  const auto root = static_cast<std::uint64_t>(wrapping_power(base, exponent / 2));
  return root * root * (exponent % 2 == 1 ? static_cast<std::uint64_t>(base) : 1);
}

big integer_reference(op code, big a, big b, int width) {
  const bool shifts_all_out = b < 0 || b >= width;
  const big modulus = b == 0 ? 0 : (a % b + b) % b;
  switch (code) {
    case op::divide: return b == 0 ? 0 : a / b;
    case op::fmod: return b == 0 ? 0 : a % b;
    case op::floor_divide: return b == 0 ? 0 : (a - modulus) / b;
    case op::floor_mod: return modulus;
    case op::shift_left: return shifts_all_out ? 0 : a << b;
    case op::shift_right: return a >> (shifts_all_out ? width : b);
    case op::minimum: return std::min(a, b);
    case op::maximum: return std::max(a, b);
    case op::abs: return a < 0 ? -a : a;
    case op::sign: return std::clamp<big>(a, -1, 1);
    default: return wrapping_power(a, b);
  }
}

TEST(MathIntegers, MatchWideArithmeticAndNeverTrap) {
  for (const dtype type : integer_types) {
    const std::vector<scalar> values = edge_values(type);
    for (const op code : {op::divide, op::fmod, op::floor_divide, op::floor_mod, op::shift_left,
                          op::shift_right, op::minimum, op::maximum, op::abs, op::sign, op::pow}) {
      interpreter run(single_operation(code, type));
      for (const scalar a : values) {
        for (const scalar b : values) {
          const big expected = integer_reference(code, exact(a), exact(b), 8 * size_of(type));
          ASSERT_TRUE(same(run(a, b), {type, static_cast<std::uint64_t>(expected)}))
              << fmt::format("{} of {} {} and {}", graph::traits(code).name, type, a, b);
        }
      }
    }
  }
}

TEST(MathCasts, MatchTheHostsForEveryPairOfTypes) {
  std::mt19937_64 random;
  for (const dtype from : all_types) {
    std::vector<scalar> values = edge_values(from);
    if (from != boolean) {
      for (int i = 0; i < 200; ++i) values.emplace_back(from, random());
    }
    for (const dtype to : all_types) {
      interpreter run(single_operation(op::cast, from, to));
      for (const scalar x : values) {
        ASSERT_TRUE(same(run(x), x.astype(to))) << fmt::format("{} {} to {}", from, x, to);
      }
    }
  }
}

TEST(MathHalves, EveryOneWidensExactlyWhereSubnormalsFlush) {
  interpreter widen(single_operation(op::cast, f16, f32), all_modes.back());
  for (std::uint64_t bits = 0; bits <= 0xffff; ++bits) {
    ASSERT_TRUE(same(widen(scalar(f16, bits)), scalar(f16, bits).astype(f32)));
  }
}

TEST(MathHalves, NarrowingRoundsOnceAroundTies) {
  for (const dtype from : {f32, f64}) {
    interpreter narrow(single_operation(op::cast, from, f16), all_modes.back());
    for (std::uint64_t below = 0; below < 0x7c00; below += below < 0x7bf0 ? 7 : 1) {
      const double above = std::min(scalar(f16, below + 1).as<double>(), 65536.0);
      const scalar tie = scalar((scalar(f16, below).as<double>() + above) / 2).astype(from);
      ASSERT_EQ(narrow(scalar(from, tie.bits() - 1)).bits(), below);
      ASSERT_EQ(narrow(tie).bits(), below + below % 2);
      ASSERT_EQ(narrow(scalar(from, tie.bits() + 1)).bits(), below + 1);
    }
  }
}

scalar next_after(scalar from, scalar toward) {
  if (from.type() == f64) return std::nextafter(from.as<double>(), toward.as<double>());
  const float next = std::nextafter(from.as<float>(), toward.as<float>());
  if (from.type() == f32 || std::isnan(next) || next == toward.as<float>()) {
    return scalar(next).astype(from.type());
  }
  if (from.as<float>() == 0) return scalar(std::copysign(0x1p-24, next)).astype(f16);
  return {f16, std::abs(next) > std::abs(from.as<float>()) ? from.bits() + 1 : from.bits() - 1};
}

TEST(MathFloats, NextafterMovesByOneOfItsOwnType) {
  for (const dtype type : {f16, f32, f64}) {
    interpreter run(single_operation(op::nextafter, type), all_modes.back());
    for (const scalar from : special_floats(type)) {
      for (const scalar toward : special_floats(type)) {
        ASSERT_TRUE(same(run(from, toward), next_after(from, toward)))
            << fmt::format("{} {} toward {}", type, from, toward);
      }
    }
  }
}

TEST(MathFloats, AreClassifiedAsInC) {
  for (const dtype type : {f16, f32, f64}) {
    for (const scalar x : special_floats(type)) {
      SCOPED_TRACE(fmt::format("{} {}", type, x));
      const auto holds = [&](op code) {
        return interpreter(single_operation(code, type))(x).as<bool>();
      };
      EXPECT_EQ(holds(op::isnan), is_nan(x));
      EXPECT_EQ(holds(op::isinf), std::isinf(x.as<double>()));
      EXPECT_EQ(holds(op::isfinite), std::isfinite(x.as<double>()));
      EXPECT_EQ(holds(op::signbit), std::signbit(x.as<double>()));
    }
  }
}

}  // namespace
}  // namespace fusile::math::testing
