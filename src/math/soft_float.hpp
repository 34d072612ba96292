#pragma once

#include "math/float_format.hpp"

// IEEE 754's binary64 in integer arithmetic, for devices without f64. Every f64 here is its u64
// bits. Results are rounded to nearest, subnormal numbers are kept, and a NaN result is quiet.
//
// Estimates are made in f32, where they may be as inexact as math/routines.hpp allows.
namespace fusile::math::soft {

// soft_arithmetic.cpp
value add(value a, value b);
value multiply(value a, value b);
value fused_multiply_add(value a, value b, value c);
value divide(value a, value b);
value square_root(value x);

// soft_conversions.cpp
value from_f32(value x);
value to_f32(value x);
value from_integer(value x);

/// Truncates. The result is meaningless unless `type` holds it.
value to_integer(dtype type, value x);

/// `code` is `floor`, `ceil`, `trunc` or `round_even`.
value to_whole(op code, value x);

}  // namespace fusile::math::soft
