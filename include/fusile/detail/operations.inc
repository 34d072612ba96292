// Every operation on single elements. Array expressions, traced functions and kernels all use this
// one list. A file defines the macros for the rows that it wants, and includes it.
//
//   FUSILE_OPERATION(name, arity, takes, gives, cost, flags)
//     graph/op_table.hpp explains the columns. Operands have one type unless a comment says otherwise.
//
//   FUSILE_MATH_FUNCTION(name, arity, cost, flags)
//     An operation from floats to a float. Its row also makes the function on arrays, the function
//     on traced values, and the call of its routine in src/math/, all under this name.
//
//   FUSILE_CMATH_FUNCTION(name, arity, cost, flags)
//     A maths function that <cmath> has too, so that it also takes numbers on the host.
//
// A macro that is left undefined stands for the one above it.

#ifndef FUSILE_OPERATION
#define FUSILE_OPERATION(name, arity, takes, gives, cost, flags)
#endif
#ifndef FUSILE_MATH_FUNCTION
#define FUSILE_MATH_FUNCTION(name, arity, cost, flags) \
  FUSILE_OPERATION(name, arity, floats, same, cost, flags)
#endif
#ifndef FUSILE_CMATH_FUNCTION
#define FUSILE_CMATH_FUNCTION FUSILE_MATH_FUNCTION
#endif

// Where values come from, where they go, and control flow; see graph/function.hpp.
FUSILE_OPERATION(literal, 0, any, given, 0, primitive)
FUSILE_OPERATION(argument, 0, any, given, 0, primitive)
FUSILE_OPERATION(parameter, 0, any, given, 0, primitive)
FUSILE_OPERATION(read, 1, integers, given, 8, primitive | uses_table)
FUSILE_OPERATION(write, 2, any, nothing, 8, primitive | uses_table | has_effect)
FUSILE_OPERATION(load, 1, integers, given, 8, primitive | uses_table | has_effect)
FUSILE_OPERATION(atomic_add, 2, numbers, same, 30, primitive | uses_table | has_effect)
FUSILE_OPERATION(atomic_min, 2, integers, same, 30, primitive | uses_table | has_effect)
FUSILE_OPERATION(atomic_max, 2, integers, same, 30, primitive | uses_table | has_effect)
FUSILE_OPERATION(compare_exchange, 3, integers, same, 30, primitive | uses_table | has_effect)
FUSILE_OPERATION(report, 1, integers, nothing, 2, primitive | uses_table | has_effect)
FUSILE_OPERATION(variable, 1, any, same, 0, primitive | control_flow)
FUSILE_OPERATION(loop_begin, 0, any, nothing, 200, primitive | control_flow)
FUSILE_OPERATION(loop_while, 1, bits, nothing, 1, primitive | control_flow)
FUSILE_OPERATION(loop_next, 2, any, nothing, 0, primitive | control_flow)
FUSILE_OPERATION(loop_end, 0, any, nothing, 0, primitive | control_flow)
FUSILE_OPERATION(if_begin, 1, bits, nothing, 2, primitive | control_flow)
FUSILE_OPERATION(if_else, 0, any, nothing, 0, primitive | control_flow)
FUSILE_OPERATION(if_end, 0, any, nothing, 0, primitive | control_flow)
FUSILE_OPERATION(phi, 3, any, same, 1, primitive | control_flow)
FUSILE_OPERATION(copy, 1, any, same, 0, primitive)

// The arithmetic that every back end implements. Integers wrap.
FUSILE_OPERATION(add, 2, numbers, same, 1, primitive)
FUSILE_OPERATION(subtract, 2, numbers, same, 1, primitive)
FUSILE_OPERATION(multiply, 2, numbers, same, 1, primitive)
FUSILE_OPERATION(negate, 1, numbers, same, 1, primitive | exact)
// Rounds once or twice, as the device can.
FUSILE_OPERATION(mul_add, 3, floats, same, 1, primitive)
// The upper half of the product of two u32.
FUSILE_OPERATION(multiply_high, 2, integers, same, 1, primitive)
// Floats to the device's accuracy, or u32 and u64 with a divisor that is not zero.
FUSILE_OPERATION(raw_divide, 2, numbers, same, 8, primitive)
FUSILE_OPERATION(raw_sqrt, 1, floats, same, 8, primitive)
FUSILE_OPERATION(raw_abs, 1, floats, same, 1, primitive | exact)
// The count is less than the width. Signed types keep their sign.
FUSILE_OPERATION(raw_shift_left, 2, integers, same, 1, primitive)
FUSILE_OPERATION(raw_shift_right, 2, integers, same, 1, primitive)
// Between numbers, not booleans. A float must fit the integer type.
FUSILE_OPERATION(raw_convert, 1, numbers, given, 1, primitive)
// Between a float and the unsigned integer of its size.
FUSILE_OPERATION(bit_cast, 1, numbers, given, 0, primitive | exact)
FUSILE_OPERATION(bit_and, 2, bits, same, 1, primitive)
FUSILE_OPERATION(bit_or, 2, bits, same, 1, primitive)
FUSILE_OPERATION(bit_xor, 2, bits, same, 1, primitive)
FUSILE_OPERATION(bit_not, 1, bits, same, 1, primitive)
FUSILE_OPERATION(equal, 2, any, boolean, 1, primitive)
FUSILE_OPERATION(not_equal, 2, any, boolean, 1, primitive)
FUSILE_OPERATION(less, 2, numbers, boolean, 1, primitive)
FUSILE_OPERATION(less_equal, 2, numbers, boolean, 1, primitive)
// A boolean, then the values for true and for false.
FUSILE_OPERATION(select, 3, any, same, 1, primitive | exact)
FUSILE_OPERATION(floor, 1, floats, same, 1, primitive | needs_ieee)
FUSILE_OPERATION(ceil, 1, floats, same, 1, primitive | needs_ieee)
FUSILE_OPERATION(trunc, 1, floats, same, 1, primitive | needs_ieee)
FUSILE_OPERATION(round_even, 1, floats, same, 1, primitive | needs_ieee)

// The rest are defined for every input, and src/math/ builds them from primitives.
// As scalar::astype.
FUSILE_OPERATION(cast, 1, any, given, 1, none)
// Integers truncate, and a zero divisor gives 0.
FUSILE_OPERATION(divide, 2, numbers, same, 10, none)
FUSILE_OPERATION(floor_divide, 2, numbers, same, 60, none)
// The remainder with the sign of the dividend, with that of the divisor, and as std::remainder.
FUSILE_OPERATION(fmod, 2, numbers, same, 60, in_cuda)
FUSILE_OPERATION(floor_mod, 2, numbers, same, 60, none)
FUSILE_OPERATION(ieee_remainder, 2, floats, same, 60, none)
// A count outside the width shifts every bit out.
FUSILE_OPERATION(shift_left, 2, integers, same, 2, none)
FUSILE_OPERATION(shift_right, 2, integers, same, 2, none)
// Of the two's complement, at the type's own width. A rotation's count is taken modulo that.
FUSILE_OPERATION(count_bits, 1, integers, same, 3, none)
FUSILE_OPERATION(count_leading_zeros, 1, integers, same, 12, none)
FUSILE_OPERATION(rotate_left, 2, integers, same, 4, none)
// NaN if either is.
FUSILE_OPERATION(minimum, 2, numbers, same, 2, exact)
FUSILE_OPERATION(maximum, 2, numbers, same, 2, exact)
// The other if one is NaN.
FUSILE_OPERATION(fmin, 2, floats, same, 2, exact)
FUSILE_OPERATION(fmax, 2, floats, same, 2, exact)
FUSILE_OPERATION(abs, 1, numbers, same, 1, exact)
FUSILE_OPERATION(sign, 1, numbers, same, 3, exact)
FUSILE_OPERATION(round_away, 1, floats, same, 5, none)
FUSILE_OPERATION(signbit, 1, floats, boolean, 1, none)
FUSILE_OPERATION(isnan, 1, floats, boolean, 1, none)
FUSILE_OPERATION(isinf, 1, floats, boolean, 1, none)
FUSILE_OPERATION(isfinite, 1, floats, boolean, 1, none)
FUSILE_OPERATION(pow, 2, numbers, same, 120, in_cuda)
// From u16 bits to f32, and back, rounding to nearest even.
FUSILE_OPERATION(half_to_float, 1, integers, given, 6, none)
FUSILE_OPERATION(float_to_half, 1, floats, given, 12, none)
// From a u64 seed, stream and position to that u32 word.
FUSILE_OPERATION(philox, 3, integers, given, 50, none)

FUSILE_CMATH_FUNCTION(copysign, 2, 2, exact)
FUSILE_CMATH_FUNCTION(nextafter, 2, 10, none)
FUSILE_CMATH_FUNCTION(sqrt, 1, 10, none)
FUSILE_CMATH_FUNCTION(cbrt, 1, 40, in_cuda)
FUSILE_CMATH_FUNCTION(hypot, 2, 30, in_cuda)
FUSILE_CMATH_FUNCTION(exp, 1, 20, in_cuda)
FUSILE_CMATH_FUNCTION(exp2, 1, 20, in_cuda)
FUSILE_CMATH_FUNCTION(expm1, 1, 30, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(log, 1, 25, in_cuda)
FUSILE_CMATH_FUNCTION(log2, 1, 25, in_cuda)
FUSILE_CMATH_FUNCTION(log10, 1, 25, in_cuda)
FUSILE_CMATH_FUNCTION(log1p, 1, 35, in_cuda | identity_near_zero)
// The larger operand plus a term of at most log(2). Where the two cancel, the error is within 4 ULP
// of that term rather than of the result.
FUSILE_MATH_FUNCTION(logaddexp, 2, 60, none)
FUSILE_CMATH_FUNCTION(sin, 1, 60, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(cos, 1, 60, in_cuda)
FUSILE_CMATH_FUNCTION(tan, 1, 70, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(asin, 1, 35, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(acos, 1, 35, in_cuda)
FUSILE_CMATH_FUNCTION(atan, 1, 35, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(atan2, 2, 50, in_cuda)
FUSILE_CMATH_FUNCTION(sinh, 1, 45, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(cosh, 1, 35, in_cuda)
FUSILE_CMATH_FUNCTION(tanh, 1, 45, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(asinh, 1, 60, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(acosh, 1, 60, in_cuda)
FUSILE_CMATH_FUNCTION(atanh, 1, 50, in_cuda | identity_near_zero)
FUSILE_CMATH_FUNCTION(erf, 1, 45, in_cuda)
FUSILE_CMATH_FUNCTION(erfc, 1, 70, none)

#undef FUSILE_OPERATION
#undef FUSILE_MATH_FUNCTION
#undef FUSILE_CMATH_FUNCTION
