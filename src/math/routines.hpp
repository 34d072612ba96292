#pragma once

#include "math/float_format.hpp"
#include "math/wide.hpp"

// A routine writes one operation in terms of simpler ones; detail/op.hpp says what each computes.
// Where it needs another operation it emits that, so that a target's own version gets used.
//
// Floats are f32 or f64. Routines stay accurate whether or not `mul_add` is fused, with
// `raw_divide` off by 2.5 ULP and `raw_sqrt` by 2, and where subnormals flush to zero.
// math/subnormals.hpp takes care of the arguments that such a device would flush.
namespace fusile::math {

// integers.cpp
value integer_divide(value a, value b);
value integer_fmod(value a, value b);
value integer_floor_divide(value a, value b);
value integer_floor_mod(value a, value b);
value integer_pow(value base, value exponent);
value integer_abs(value x);
value integer_sign(value x);
value shift_left(value x, value count);
value shift_right(value x, value count);

// conversions.cpp
value cast_to(dtype type, value x);
value half_to_float(value bits);
value float_to_half(value x);

// signs_and_order.cpp
value minimum(value a, value b);
value maximum(value a, value b);
value fmin(value a, value b);
value fmax(value a, value b);
value sign(value x);
value round_away(value x);

/// These two take and give representations, and so serve f16 too.
value copysign_bits(value x, value source, float_format format);
value nextafter_bits(value from, value toward, float_format format);

// rounding.cpp
value floor(value x);
value ceil(value x);
value trunc(value x);
value round_even(value x);

// division.cpp
value refined_divide(value a, value b);
value floor_divide(value a, value b);

/// Remainders are exact. If the device `flushes` subnormals, that takes more instructions.
value fmod(value a, value b, bool flushes);
value floor_mod(value a, value b, bool flushes);
value ieee_remainder(value a, value b, bool flushes);

// roots.cpp
value refined_sqrt(value x);
value cbrt(value x);
value hypot(value a, value b);

// exponentials.cpp
value exp(value x);
value exp2(value x);
value expm1(value x);

/// exp(`x`) / 2, which is finite for a little longer than `exp`.
value half_of_exp(value x);

/// The exponential to little over half an ULP, ready for `scale`. The low part is less than 1.
decomposed wide_exp(wide x);

// logarithms.cpp
value log(value x);
value log2(value x);
value log10(value x);
value log1p(value x);

/// The larger operand plus a term of at most log(2). Where the two cancel, the error is within 4
/// ULP of that term rather than of the result.
value logaddexp(value a, value b);

// power.cpp
value pow(value base, value exponent);

// angle_reduction.cpp

/// An angle as a whole number of quarter turns, right modulo 4, and a rest of about pi/4 at most.
struct reduced_angle {
  value quarter_turns;
  value rest;
};

/// Reduces an `angle` that is not negative. The rest is NaN unless the angle is finite.
reduced_angle reduce_angle(value angle);

// trigonometry.cpp
value sin(value x);
value cos(value x);
value tan(value x);
value asin(value x);
value acos(value x);
value atan(value x);
value atan2(value y, value x);

// hyperbolic.cpp
value sinh(value x);
value cosh(value x);
value tanh(value x);
value asinh(value x);
value acosh(value x);
value atanh(value x);

// error_function.cpp
value erf(value x);
value erfc(value x);

// philox.cpp
value philox_word(value seed, value stream, value position);

}  // namespace fusile::math
