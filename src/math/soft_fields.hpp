#pragma once

#include "math/routines.hpp"

// The steps that the software f64 routines share. Exponents are biased, and are i32 since most GPUs
// take two instructions for 64 bits. A sign is the top bit of a u32.
namespace fusile::math::soft {

inline constexpr float_format binary64 = format_of(f64);
inline constexpr std::uint64_t sign_bit = binary64.sign_mask();
inline constexpr std::uint64_t infinity_bits = binary64.infinity_bits();
inline constexpr std::uint64_t nan_bits = infinity_bits | 1ULL << 51;

/// The exponent field of infinities and NaN.
inline constexpr int top_field = 0x7ff;

inline value high_word(value x) { return convert(u32, x >> 32); }
inline value as_high_word(value word) { return convert(u64, word) << 32; }
inline value low_half(value x) { return convert(u64, convert(u32, x)); }
inline value one_if(value condition, value like) {
  return select(condition, 1, as_type_of(like, 0));
}

inline value sign_of(value x) { return high_word(x) & 0x80000000U; }
inline value without_sign(value x) { return x & ~sign_bit; }
inline value exponent_field(value x) { return as_signed((high_word(x) >> 20) & top_field); }
inline value is_nan_bits(value x) { return without_sign(x) > infinity_bits; }

/// The place of the first bit of a u32, as an i32, unless conversion to f32 rounds up to a power
/// of 2.
inline value highest_bit(value word) { return as_signed(bits_of(convert(f32, word)) >> 23) - 127; }

/// Of a u64, as an i32. For 0 it is meaningless.
inline value leading_zeros(value x) {
  const value is_short = high_word(x) == 0;
  const value word = select(is_short, convert(u32, x), high_word(x));
  // With the bit after the first cleared, no rounding reaches the next power of two.
  const value place = highest_bit(word & ~(word >> 1));
  return select(is_short, 63, as_type_of(place, 31)) - place;
}

/// `x << count`, where the i32 count is taken modulo 64.
inline value shifted_left(value x, value count) { return x << convert(u64, count & 63); }

/// `x >> count`, with the last bit set if any set bit was shifted out. That sticky bit is all that
/// rounding needs to know of them. `x` is below 2^63, and the i32 count is not negative.
inline value shifted_right_sticky(value x, value count) {
  const value places = convert(u64, minimum(count, as_type_of(count, 63)));
  const value kept = x >> places;
  return kept | one_if((kept << places) != x, x);
}

/// `x >> dropped` to the nearest integer, with ties to even. The top bit of `x` is clear.
inline value rounded_shift(value x, int dropped) {
  return (x + (((x >> dropped) & 1) + ((1 << (dropped - 1)) - 1))) >> dropped;
}

/// The significand of an f64 without a sign, with its units at bit `top`. A subnormal number has no
/// units, and the exponent 1.
inline decomposed fields_of(value size, int top) {
  const value field = as_signed(high_word(size) >> 20);
  const value beyond_units = maximum(field - 1, as_type_of(field, 0));
  const value shifted = size << (top - binary64.fraction_bits);
  const value high = high_word(shifted) - (as_unsigned(beyond_units) << (top - 32));
  return {as_high_word(high) | low_half(shifted), beyond_units + 1};
}

/// The f64 nearest to a significand with its units at bit 62. The exponent is from 1 to 2046.
/// Rounding carries into the exponent field, and so reaches the normal numbers and infinity.
inline value packed(value sign, const decomposed& size) {
  const value head = sign | as_unsigned(size.exponent - 1) << 20;
  return rounded_shift(size.significand, 10) + as_high_word(head);
}

}  // namespace fusile::math::soft
