#pragma once

#include <optional>

#include <fusile/array.hpp>

// The element-wise functions of the Python array API standard, and a few more from <cmath>.
//
// Arguments broadcast against each other and are promoted by `result_type`. All are lazy and fuse.
// Integer arithmetic wraps. Functions of real numbers are within 4 ULP, and take integers of up to
// 16 bits as f32 and wider ones as f64.
namespace fusile::core {

/// See `array::astype`.
array astype(const array& x, dtype type);

/// `if_true` where `condition` is not zero, else `if_false`. Both are computed.
array where(const operand& condition, const operand& if_true, const operand& if_false);

// Arithmetic

array add(const operand& a, const operand& b);
array subtract(const operand& a, const operand& b);
array multiply(const operand& a, const operand& b);

/// Integers divide as in C++, towards zero, and a zero divisor gives 0.
array divide(const operand& a, const operand& b);

/// The quotient rounded down. A zero integer divisor gives 0.
array floor_divide(const operand& a, const operand& b);

/// What `floor_divide` leaves, with the sign of `b`.
array remainder(const operand& a, const operand& b);

/// What division towards zero leaves, with the sign of `a`.
array fmod(const operand& a, const operand& b);

/// An integer to a negative power is the true value truncated: 0 unless the base is 1 or -1.
array pow(const operand& base, const operand& exponent);

array negative(const array& x);
array positive(const array& x);
array abs(const array& x);
array sign(const array& x);
array square(const array& x);
array reciprocal(const array& x);

// Complex numbers. They also take arithmetic, `abs`, `sign`, `round`, `where`, tests of equality
// and of class, and the functions of <complex>; see docs/complex.md.

/// `c128` if the two promote to `f64`, else `c64`.
array make_complex(const operand& real_part, const operand& imaginary_part);

/// Views of the parts. The imaginary part of a real array is zeros.
array real(const array& x);
array imag(const array& x);

array conj(const array& x);

/// The argument, from -pi to pi.
array angle(const array& x);

// Extremes

/// The larger of each pair, or NaN if either is.
array maximum(const operand& a, const operand& b);

/// The smaller of each pair, or NaN if either is.
array minimum(const operand& a, const operand& b);

/// Like `maximum` and `minimum`, but NaN only if both are.
array fmax(const operand& a, const operand& b);
array fmin(const operand& a, const operand& b);
/// `minimum(maximum(x, low), high)`. `{}` leaves a bound open.
array clip(const array& x, const std::optional<operand>& low = {},
           const std::optional<operand>& high = {});

// Rounding. Integers pass through unchanged.

array floor(const array& x);
array ceil(const array& x);
array trunc(const array& x);

/// Halves go to the even neighbour.
array round(const array& x);

// Functions of real numbers, from `sqrt` to `erfc`. The last rows of operations.inc list them.

#define FUSILE_OPERANDS_1 const array& x
#define FUSILE_OPERANDS_2 const operand &a, const operand &b
#define FUSILE_MATH_FUNCTION(name, arity, ...) array name(FUSILE_OPERANDS_##arity);
#include <fusile/detail/operations.inc>
#undef FUSILE_OPERANDS_1
#undef FUSILE_OPERANDS_2

// Tests, which give booleans

array isfinite(const array& x);
array isinf(const array& x);
array isnan(const array& x);
array signbit(const array& x);
array equal(const operand& a, const operand& b);
array not_equal(const operand& a, const operand& b);
array less(const operand& a, const operand& b);
array less_equal(const operand& a, const operand& b);
array greater(const operand& a, const operand& b);
array greater_equal(const operand& a, const operand& b);

/// Whether `a` equals `b` or lies within `atol + rtol * abs(b)` of a finite `b`, as in NumPy.
array isclose(const operand& a, const operand& b, double rtol = 1e-5, double atol = 1e-8,
              bool equal_nan = false);

/// Whether that holds everywhere. Waits.
bool allclose(const operand& a, const operand& b, double rtol = 1e-5, double atol = 1e-8,
              bool equal_nan = false);

/// `x` with NaN and the infinities replaced; those by default with the type's finite limits.
array nan_to_num(const array& x, double nan = 0, std::optional<double> positive_infinity = {},
                 std::optional<double> negative_infinity = {});

// Logic, where anything but zero is true

array logical_and(const operand& a, const operand& b);
array logical_or(const operand& a, const operand& b);
array logical_xor(const operand& a, const operand& b);
array logical_not(const array& x);

// Bits of integers and booleans

array bitwise_and(const operand& a, const operand& b);
array bitwise_or(const operand& a, const operand& b);
array bitwise_xor(const operand& a, const operand& b);
array bitwise_invert(const array& x);

/// A count that is negative, or at least the type's width, shifts every bit out. Where no type
/// holds both, as for `u64` and `i32`, the result has that of `x`.
array bitwise_left_shift(const operand& x, const operand& count);
array bitwise_right_shift(const operand& x, const operand& count);

/// `x` with the bits that leave at one end coming back at the other. The count may be of any
/// integer type, and negative.
array rotate_left(const array& x, const operand& count);
array rotate_right(const array& x, const operand& count);

/// The ones in each magnitude, as `u8`. As in NumPy, -1 has one; convert it to an unsigned type to
/// count those of its two's complement.
array bitwise_count(const array& x);

/// As `u8`. Zero gives the type's width, and a negative number 0.
array count_leading_zeros(const array& x);

/// See `array::bit_cast`.
array bit_cast(const array& x, dtype type);

// Operators

inline array operator+(const array& x) { return positive(x); }
inline array operator-(const array& x) { return negative(x); }
inline array operator~(const array& x) { return bitwise_invert(x); }
inline array operator!(const array& x) { return logical_not(x); }
inline array operator+(const operand& a, const operand& b) { return add(a, b); }
inline array operator-(const operand& a, const operand& b) { return subtract(a, b); }
inline array operator*(const operand& a, const operand& b) { return multiply(a, b); }
inline array operator/(const operand& a, const operand& b) { return divide(a, b); }
inline array operator&(const operand& a, const operand& b) { return bitwise_and(a, b); }
inline array operator|(const operand& a, const operand& b) { return bitwise_or(a, b); }
inline array operator^(const operand& a, const operand& b) { return bitwise_xor(a, b); }
inline array operator<<(const operand& a, const operand& b) { return bitwise_left_shift(a, b); }
inline array operator>>(const operand& a, const operand& b) { return bitwise_right_shift(a, b); }
inline array operator==(const operand& a, const operand& b) { return equal(a, b); }
inline array operator!=(const operand& a, const operand& b) { return not_equal(a, b); }
inline array operator<(const operand& a, const operand& b) { return less(a, b); }
inline array operator<=(const operand& a, const operand& b) { return less_equal(a, b); }
inline array operator>(const operand& a, const operand& b) { return greater(a, b); }
inline array operator>=(const operand& a, const operand& b) { return greater_equal(a, b); }
inline array operator&&(const operand& a, const operand& b) { return logical_and(a, b); }
inline array operator||(const operand& a, const operand& b) { return logical_or(a, b); }

/// `fmod` for integers, as in C++; `remainder` for floats, as in Python.
array operator%(const operand& a, const operand& b);

// `a += b` is `a = a + b`, but throws if that would change the shape or dtype of `a`.

array& operator+=(array& a, const operand& b);
array& operator-=(array& a, const operand& b);
array& operator*=(array& a, const operand& b);
array& operator/=(array& a, const operand& b);
array& operator%=(array& a, const operand& b);
array& operator&=(array& a, const operand& b);
array& operator|=(array& a, const operand& b);
array& operator^=(array& a, const operand& b);
array& operator<<=(array& a, const operand& b);
array& operator>>=(array& a, const operand& b);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define FUSILE_REFUSE_ON_TEMPORARY(sign)                        \
  template <class Values>                                       \
  void operator sign(array&& /*a*/, const Values& /*values*/) { \
    detail::refuse_write_to_temporary<Values>();                \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_REFUSE_ON_TEMPORARY(+=)
FUSILE_REFUSE_ON_TEMPORARY(-=)
FUSILE_REFUSE_ON_TEMPORARY(*=)
FUSILE_REFUSE_ON_TEMPORARY(/=)
FUSILE_REFUSE_ON_TEMPORARY(%=)
FUSILE_REFUSE_ON_TEMPORARY(&=)
FUSILE_REFUSE_ON_TEMPORARY(|=)
FUSILE_REFUSE_ON_TEMPORARY(^=)
FUSILE_REFUSE_ON_TEMPORARY(<<=)
FUSILE_REFUSE_ON_TEMPORARY(>>=)

#undef FUSILE_REFUSE_ON_TEMPORARY

}  // namespace fusile::core
