#include "math/soft_fields.hpp"
#include "math/soft_float.hpp"

namespace fusile::math::soft {
namespace {

constexpr float_format single = format_of(f32);
constexpr int extra_bits = binary64.fraction_bits - single.fraction_bits;
constexpr int bias_difference = binary64.bias() - single.bias();
constexpr std::uint32_t single_quiet_bit = 1U << (single.fraction_bits - 1);

value clamped(value x, int low, int high) {
  return minimum(maximum(x, as_type_of(x, low)), as_type_of(x, high));
}

}  // namespace

value from_f32(value x) {
  const value size = magnitude_bits(x);
  // A subnormal number's bits count units of 2^-149, and that count is a normal f32.
  const value is_subnormal = size <= single.fraction_mask();
  const value quieted = select(size > single.infinity_bits(), size | single_quiet_bit, size);
  const value normal = select(is_subnormal, bits_of(convert(f32, size)), quieted);
  const value if_subnormal = select(size == 0, 0, as_type_of(size, (bias_difference - 149) << 20));
  const value if_normal = select(size < single.infinity_bits(), bias_difference << 20,
                                 as_type_of(size, (2 * bias_difference) << 20));
  const value head = (bits_of(x) ^ size) | select(is_subnormal, if_subnormal, if_normal);
  return (convert(u64, normal) << extra_bits) + as_high_word(head);
}

value to_f32(value x) {
  const auto [significand, exponent] = fields_of(without_sign(x), 62);
  const value wanted = exponent - bias_difference;
  const value field = maximum(wanted, as_type_of(wanted, 1));
  const value word = convert(u32, shifted_right_sticky(significand, 32 + field - wanted));
  const value finite = rounded_shift(word, 7) + (as_unsigned(field - 1) << single.fraction_bits);
  const value payload = convert(u32, x >> extra_bits) & single.fraction_mask();
  const value beyond =
      select(is_nan_bits(x), payload | single_quiet_bit, 0) | single.infinity_bits();
  return from_bits(sign_of(x) | select(wanted > 2 * single.bias(), beyond, finite));
}

value from_integer(value x) {
  const bool is_signed = is_signed_integer(x.type());
  const value size = convert(u64, as_unsigned(integer_abs(x)));
  const value sign = is_signed ? sign_of(as_unsigned(convert(i64, x))) : x.owner->literal(0U);
  const value zeros = leading_zeros(size);
  const value exponent = binary64.bias() + 63 - zeros;
  const value top = shifted_left(size, zeros);
  const value result = size_of(x.type()) == 8
                           ? packed(sign, {top >> 1 | (top & 1), exponent})
                           : (top >> 11) + as_high_word(sign | as_unsigned(exponent - 1) << 20);
  return select(x == 0, 0, result);
}

value to_integer(dtype type, value x) {
  const value dropped = binary64.bias() + 63 - exponent_field(x);
  const value size = select(dropped > 63, 0, (x << 11 | sign_bit) >> convert(u64, dropped & 63));
  const value whole = convert(type, size);
  return is_signed_integer(type) ? select(sign_of(x) != 0, -whole, whole) : whole;
}

value to_whole(op code, value x) {
  const value size = without_sign(x);
  const value field = exponent_field(x);
  const value point = convert(
      u64, clamped(binary64.bias() + binary64.fraction_bits - field, 0, binary64.fraction_bits));
  const value fraction_mask = (1 << point) - 1;

  // What is added before the fraction is cut off, and whether a number below 1 becomes 1.
  value increment = as_type_of(x, 0);
  value reaches_one = x.owner->literal(false);
  if (code == op::round_even) {
    increment = (fraction_mask + ((size >> point) & 1)) >> 1;
    reaches_one = size > scalar(0.5).bits();
  } else if (code != op::trunc) {
    const value grows = code == op::floor ? sign_of(x) != 0 : sign_of(x) == 0;
    increment = select(grows, fraction_mask, 0);
    reaches_one = grows & (size != 0);
  }
  const value if_small = select(reaches_one, scalar(1.0).bits(), as_type_of(x, 0));
  return (x & sign_bit) |
         select(field < binary64.bias(), if_small, (size + increment) & ~fraction_mask);
}

}  // namespace fusile::math::soft
