#pragma once

#include "math/float_format.hpp"
#include "math/wide.hpp"

// A routine writes one operation in terms of simpler ones; detail/operations.inc says what each
// computes. Where it needs another operation it emits that, so that a target's own version gets
// used.
//
// Floats are f32 or f64. Routines stay accurate whether or not `mul_add` is fused, with
// `raw_divide` off by 2.5 ULP and `raw_sqrt` by 2, and where subnormals flush to zero.
// math/subnormals.hpp takes care of the arguments that such a device would flush.
namespace fusile::math {

// The routine of each maths function has its name, and lies in the file of its family.
#define FUSILE_OPERANDS_1 value
#define FUSILE_OPERANDS_2 value, value
#define FUSILE_MATH_FUNCTION(name, arity, ...) value name(FUSILE_OPERANDS_##arity);
#include <fusile/detail/operations.inc>
#undef FUSILE_OPERANDS_1
#undef FUSILE_OPERANDS_2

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
value count_bits(value x);
value count_leading_zeros(value x);
value rotate_left(value x, value count);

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
/// The same in fewer instructions, for operands that are far from both ends of the range.
value is_moderate(value x);
value divide_moderate(value a, value b, bool fuses_mul_add);
value floor_divide(value a, value b);

/// Remainders are exact. If the device `flushes` subnormals, that takes more instructions.
value fmod(value a, value b, bool flushes);
value floor_mod(value a, value b, bool flushes);
value ieee_remainder(value a, value b, bool flushes);

// exponentials.cpp

/// exp(`x`) / 2, which is finite for a little longer than `exp`.
value half_of_exp(value x);

/// The exponential to little over half an ULP, ready for `scale`. The low part is less than 1.
decomposed wide_exp(wide x);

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

// philox.cpp
value philox_word(value seed, value stream, value position);

}  // namespace fusile::math
