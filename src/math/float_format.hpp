#pragma once

#include <cstdint>
#include <limits>
#include <numbers>
#include <span>

#include "graph/arithmetic.hpp"

// The parts of f32 and f64 values, and the small steps that every routine shares.
namespace fusile::math {

using graph::op;
using graph::value;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double root_of_half = std::numbers::sqrt2 / 2;

/// The fields of an IEEE 754 binary format.
struct float_format {
  int fraction_bits;
  int exponent_bits;

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr std::uint64_t sign_mask() const { return 1ULL << (fraction_bits + exponent_bits); }
  constexpr std::uint64_t fraction_mask() const { return (1ULL << fraction_bits) - 1; }
  constexpr std::uint64_t infinity_bits() const { return sign_mask() - 1 - fraction_mask(); }
};

constexpr float_format format_of(dtype type) {
  if (type == f16) return {10, 5};
  if (type == bf16) return {7, 8};
  return type == f32 ? float_format{23, 8} : float_format{52, 11};
}

/// Whichever of two constants suits the type of `x`.
template <class T>
T by_type(value x, T for_f32, T for_f64) {
  return x.type() == f32 ? for_f32 : for_f64;
}

inline value convert(dtype type, value x) { return emit_as(type, op::raw_convert, x); }

/// An integer as the signed or unsigned type of its size.
inline value as_signed(value x) { return convert(integer_type(size_of(x.type()), true), x); }
inline value as_unsigned(value x) { return convert(integer_type(size_of(x.type()), false), x); }

/// A float's representation, as an unsigned integer.
inline value bits_of(value x) {
  return emit_as(integer_type(size_of(x.type()), false), op::bit_cast, x);
}

/// The f32 or f64 that an integer of its size represents.
inline value from_bits(value bits) {
  return emit_as(size_of(bits.type()) == 4 ? f32 : f64, op::bit_cast, as_unsigned(bits));
}

inline value magnitude(value x) { return emit(op::raw_abs, x); }

inline double smallest_normal(value like) { return by_type(like, 0x1p-126, 0x1p-1022); }

// These four read the bits, so they hold where arithmetic takes a subnormal number as zero.
inline value magnitude_bits(value x) { return bits_of(x) & (format_of(x.type()).sign_mask() - 1); }
inline value exact_magnitude(value x) { return from_bits(magnitude_bits(x)); }
inline value is_zero(value x) { return magnitude_bits(x) == 0; }
inline value has_sign_bit(value x) { return bits_of(x) >= format_of(x.type()).sign_mask(); }

/// One comparison, where a test of the bits takes two instructions.
inline value is_nan(value x) { return emit(op::not_equal, x, x); }

/// `a * b + c`, rounded once or twice.
template <class A, class B, class C>
value mul_add(A a, B b, C c) {
  return graph::emit(op::mul_add, a, b, c);
}

/// `x`, negated if the sign bit of `source` is set.
value times_sign_of(value x, value source);

/// 2^`exponent` as the float of that integer's size. The result must be normal.
value power_of_two(value exponent);

/// `x * 2^exponent` in two steps, so the exponent may be up to twice the format's. It rounds once
/// if `x` is near 1.
value scale(value x, value exponent);

/// A number as `significand * 2^exponent`. The exponent is a signed integer of the same size.
struct decomposed {
  value significand;
  value exponent;
};

/// Splits a positive finite `x`, normal or not, with a significand in [`lowest`, 2 `lowest`). It
/// works on the bits, so it holds on a device that flushes subnormals.
decomposed decompose(value x, double lowest = 1);

/// The same in fewer instructions, for an `x` that is not subnormal.
decomposed decompose_normal(value x, double lowest);

/// An exponent as the float of its size.
value exponent_as_float(value exponent);

/// A whole number as a float, and as the signed integer of that size.
struct whole_number {
  value real;
  value integer;
};

/// The whole number nearest to `x * factor`. It is meaningless from 2^22 (f32) or 2^51 (f64) up.
whole_number round_product(value x, double factor);

/// `x` held within [-`limit`, `limit`]. NaN stays NaN.
value clamp_magnitude(value x, double limit);

/// The coefficients of a polynomial for each type, from the constant term up.
struct fit {
  std::span<const double> for_f32;
  std::span<const double> for_f64;
};

value polynomial(value x, const fit& terms);

/// `x + x^3 P(x^2)`. It loses the sign of a zero.
value odd_polynomial(value x, const fit& terms);

}  // namespace fusile::math
