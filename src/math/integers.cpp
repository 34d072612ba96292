#include "math/routines.hpp"

namespace fusile::math {
namespace {

int width_of(value x) { return static_cast<int>(8 * size_of(x.type())); }

/// The absolute value in a type that `raw_divide` takes, where even the most negative number fits.
value wide_magnitude(value x) {
  return convert(width_of(x) == 64 ? u64 : u32, as_unsigned(integer_abs(x)));
}

/// Whether the quotient was negative and inexact, so that truncating it rounded up.
value was_rounded_up(value remainder, value divisor) {
  return (remainder != 0) & ((remainder ^ divisor) < 0);
}

value is_within_width(value count) { return as_unsigned(count) < width_of(count); }

}  // namespace

value integer_divide(value a, value b) {
  const value by_zero = b == 0;
  value quotient = convert(a.type(), wide_magnitude(a) / select(by_zero, 1, wide_magnitude(b)));
  if (is_signed_integer(a.type())) quotient = select((a ^ b) < 0, -quotient, quotient);
  return select(by_zero, 0, quotient);
}

value integer_fmod(value a, value b) { return select(b == 0, 0, a - emit(op::divide, a, b) * b); }

value integer_floor_divide(value a, value b) {
  const value quotient = emit(op::divide, a, b);
  if (is_unsigned_integer(a.type())) return quotient;
  return select(was_rounded_up(emit(op::fmod, a, b), b), quotient - 1, quotient);
}

value integer_floor_mod(value a, value b) {
  const value remainder = emit(op::fmod, a, b);
  if (is_unsigned_integer(a.type())) return remainder;
  return select(was_rounded_up(remainder, b), remainder + b, remainder);
}

value integer_pow(value base, value exponent) {
  value start = as_type_of(base, 1);
  if (is_signed_integer(base.type())) {
    // Only 1 and -1 have whole reciprocals, and for them the exponent's parity decides.
    const value is_reciprocal = exponent < 0;
    start = select(is_reciprocal & (integer_abs(base) != 1), 0, start);
    exponent = select(is_reciprocal, exponent & 1, exponent);
  }

  graph::builder& code = *base.owner;
  const graph::values state = code.begin_loop(std::array{start, base, exponent});
  const value product = state[0];
  const value square = state[1];
  const value bits_left = state[2];
  code.loop_while(bits_left != 0);
  code.end_loop(std::array{select((bits_left & 1) != 0, product * square, product), square * square,
                           bits_left >> 1});
  return product;
}

value integer_abs(value x) { return is_signed_integer(x.type()) ? select(x < 0, -x, x) : x; }

value integer_sign(value x) { return select(x > 0, 1, select(x == 0, x, -1)); }

value shift_left(value x, value count) {
  return select(is_within_width(count), x << (count & (width_of(x) - 1)), 0);
}

value shift_right(value x, value count) {
  const value shifted = x >> select(is_within_width(count), count, width_of(x) - 1);
  return is_signed_integer(x.type()) ? shifted : select(is_within_width(count), shifted, 0);
}

value count_bits(value x) {
  if (x.type() != u32) {
    const auto in_word = [](value bits) { return emit(op::count_bits, convert(u32, bits)); };
    const value bits = as_unsigned(x);
    return convert(x.type(),
                   width_of(x) == 64 ? in_word(bits) + in_word(bits >> 32) : in_word(bits));
  }
  x = x - (x >> 1 & 0x55555555);
  x = (x & 0x33333333) + (x >> 2 & 0x33333333);
  return ((x + (x >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

value count_leading_zeros(value x) {
  for (int shift = 1; shift < width_of(x); shift *= 2) x = x | x >> shift;
  return emit(op::count_bits, ~x);
}

value rotate_left(value x, value count) {
  const value bits = as_unsigned(x);
  const value places = as_unsigned(count);
  return convert(x.type(),
                 bits << (places & (width_of(x) - 1)) | bits >> (-places & (width_of(x) - 1)));
}

}  // namespace fusile::math
