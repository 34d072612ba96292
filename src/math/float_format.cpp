#include "math/float_format.hpp"

#include <cmath>

namespace fusile::math {
namespace {

dtype float_sized_like(value integer) { return size_of(integer.type()) == 4 ? f32 : f64; }

/// The exponent field of `bits` may be negative, in two's complement.
decomposed decompose_bits(value bits, double lowest) {
  const dtype type = float_sized_like(bits);
  const float_format format = format_of(type);
  const std::uint64_t lowest_bits = scalar(lowest).astype(type).bits();
  const value above_lowest = bits - lowest_bits;
  return {from_bits((above_lowest & format.fraction_mask()) + lowest_bits),
          as_signed(above_lowest) >> format.fraction_bits};
}

}  // namespace

value times_sign_of(value x, value source) {
  return from_bits(bits_of(x) ^ (bits_of(source) & format_of(x.type()).sign_mask()));
}

value power_of_two(value exponent) {
  const float_format format = format_of(float_sized_like(exponent));
  return from_bits(as_unsigned(exponent + format.bias()) << format.fraction_bits);
}

value scale(value x, value exponent) {
  const float_format format = format_of(x.type());
  const value both_fields = as_unsigned(exponent + 2 * format.bias());
  const value first_field = both_fields >> 1;
  return x * from_bits(first_field << format.fraction_bits) *
         from_bits((both_fields - first_field) << format.fraction_bits);
}

decomposed decompose(value x, double lowest) {
  const float_format format = format_of(x.type());
  // Under the exponent of 1, a subnormal number's fraction is 1 + x * 2^(bias - 1).
  const value lifted = from_bits(bits_of(x) | scalar(1).astype(x.type()).bits()) - 1;
  const value lowered =
      bits_of(lifted) - (static_cast<std::uint64_t>(format.bias() - 1) << format.fraction_bits);
  return decompose_bits(select(x < smallest_normal(x), lowered, bits_of(x)), lowest);
}

decomposed decompose_normal(value x, double lowest) { return decompose_bits(bits_of(x), lowest); }

value exponent_as_float(value exponent) {
  // AVX2 converts vectors of i32, but not of i64.
  return convert(float_sized_like(exponent), convert(i32, exponent));
}

whole_number round_product(value x, double factor) {
  // Floats this large are one apart, so the sum is rounded and its low bits are the integer.
  const double shifter = std::ldexp(1.5, format_of(x.type()).fraction_bits);
  const value shifted = mul_add(x, factor, shifter);
  return {shifted - shifter, as_signed(bits_of(shifted) - scalar(shifter).astype(x.type()).bits())};
}

value clamp_magnitude(value x, double limit) {
  return select(magnitude(x) > limit, times_sign_of(as_type_of(x, limit), x), x);
}

value polynomial(value x, const fit& terms) {
  const std::span<const double> factors = by_type(x, terms.for_f32, terms.for_f64);
  value sum = as_type_of(x, factors.back());
  for (std::size_t degree = factors.size() - 1; degree-- > 0;) {
    sum = mul_add(sum, x, factors[degree]);
  }
  return sum;
}

value odd_polynomial(value x, const fit& terms) {
  const value square = x * x;
  return mul_add(square * polynomial(square, terms), x, x);
}

}  // namespace fusile::math
