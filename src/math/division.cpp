#include <cmath>

#include "math/routines.hpp"
#include "math/subnormals.hpp"

namespace fusile::math {
namespace {

/// What is left of |a| after taking |b| from it as often as it fits, and whether that count is odd.
struct leftover {
  value size;
  value quotient_is_odd;
};

/// `fraction * 2^exponent`, where the exponent is that of `divisor` and the result is
/// representable.
value at_scale_of(value divisor, value fraction, value exponent, bool flushes) {
  if (!flushes) return scale(fraction, exponent);
  const value grows = is_tiny(divisor);
  const value scaled = scale(fraction, select(grows, exponent + enlargement(divisor), exponent));
  return select(grows, shrunk(scaled), scaled);
}

/// `divisor + remainder`, where the remainder is the smaller and may be subnormal.
value add_to_divisor(value divisor, value remainder, bool flushes) {
  const value sum = divisor + remainder;
  if (!flushes) return sum;
  return select(is_tiny(divisor), shrunk(enlarged(divisor) + enlarged(remainder)), sum);
}

value exactly_negated(value x) { return from_bits(bits_of(x) ^ format_of(x.type()).sign_mask()); }

/// Long division of integer significands. Each step estimates many quotient bits in floats, and
/// finds the remainder in wrapping integers, where it is exact because it is small. The result is
/// in the unit of the divisor's significand.
leftover divide_significands(const decomposed& a, const decomposed& b, value exponent_gap) {
  const dtype real = a.significand.type();
  const dtype integer = exponent_gap.type();
  const int fraction_bits = format_of(real).fraction_bits;
  const double unit = std::ldexp(1, fraction_bits);
  const value divisor = convert(integer, b.significand * unit);
  const value reciprocal = 1 / (b.significand * unit);

  // Few enough bits that an estimate is off by less than one, so |remainder| < divisor.
  const int bits_a_step = fraction_bits - 4;
  const auto step = [&](value remainder, value gap) {
    const value shift = emit(op::minimum, gap, bits_a_step);
    const value estimate = convert(real, remainder) * power_of_two(shift) * reciprocal;
    const value quotient = round_product(estimate, 1).integer;
    return std::array{(remainder << shift) - quotient * divisor, gap - shift, quotient};
  };

  graph::builder& code = *divisor.owner;
  const graph::values state =
      code.begin_loop(step(convert(integer, a.significand * unit), exponent_gap));
  const value remainder = state[0];
  const value gap = state[1];
  const value last_quotient = state[2];
  code.loop_while(gap > 0);
  code.end_loop(step(remainder, gap));

  const value overshot = remainder < 0;
  const value left = convert(real, select(overshot, remainder + divisor, remainder)) * (1 / unit);
  return {left, ((last_quotient & 1) != 0) ^ overshot};
}

leftover divide_magnitudes(value a, value b, bool flushes) {
  const value is_defined = (magnitude(a) < infinity) & !(is_zero(b) | is_nan(b));
  const value fits = is_defined & (magnitude_bits(b) <= magnitude_bits(a));
  const decomposed dividend = decompose(exact_magnitude(a));
  const decomposed divisor = decompose(exact_magnitude(b));
  const leftover left =
      divide_significands(dividend, divisor, select(fits, dividend.exponent - divisor.exponent, 0));
  return {select(fits, at_scale_of(b, left.size, divisor.exponent, flushes),
                 select(is_defined, exact_magnitude(a), not_a_number)),
          fits & left.quotient_is_odd};
}

/// Whether the quotient was negative and inexact, so that truncating it rounded up.
value was_rounded_up(value remainder, value divisor) {
  return (!is_zero(remainder)) & (has_sign_bit(remainder) ^ has_sign_bit(divisor));
}

/// `dividend - quotient * divisor`, where the two nearly cancel. Some drivers split `mul_add`, and
/// the rounding of one whole product would then be as large as the result. These products are
/// exact.
value residual(value dividend, value quotient, value divisor) {
  const wide q = split(quotient);
  const wide d = split(divisor);
  const value after_high = mul_add(-q.high, d.low, mul_add(-q.high, d.high, dividend));
  return mul_add(-q.low, d.low, mul_add(-q.low, d.high, after_high));
}

}  // namespace

value is_moderate(value x) {
  const double limit = by_type(x, 0x1p40, 0x1p400);
  return (magnitude(x) > 1 / limit) & (magnitude(x) < limit);
}

value divide_moderate(value a, value b, bool fuses_mul_add) {
  const value reciprocal = 1 / b;
  const value quotient = a * reciprocal;
  const value left = fuses_mul_add ? mul_add(-quotient, b, a) : residual(a, quotient, b);
  return mul_add(left, reciprocal, quotient);
}

value refined_divide(value a, value b) {
  // Devices multiply by the reciprocal, which for the largest divisors would flush to zero. So
  // would the low parts and the residual of numbers below `tiny`.
  const double tiny = by_type(a, 0x1p-96, 0x1p-960);
  const value growth = select((magnitude(a) < tiny) | (magnitude(b) < tiny),
                              by_type(a, 0x1p32, 0x1p64), as_type_of(a, 1));
  const value factor = select(magnitude(b) > by_type(b, 0x1p126, 0x1p1022), 0.25, growth);
  const value dividend = a * factor;
  const value divisor = b * factor;
  const value quotient = dividend / divisor;
  const value correction = residual(dividend, quotient, divisor) / divisor;

  // Zeros, infinities and NaN all fail the first test.
  const value helps = (magnitude(correction) < magnitude(quotient)) & (magnitude(quotient) > tiny);
  return select(helps, quotient + correction, quotient);
}

value fmod(value a, value b, bool flushes) {
  return times_sign_of(divide_magnitudes(a, b, flushes).size, a);
}

value floor_mod(value a, value b, bool flushes) {
  const value remainder = emit(op::fmod, a, b);
  const value wrapped = add_to_divisor(b, remainder, flushes);
  return emit(op::copysign, select(was_rounded_up(remainder, b), wrapped, remainder), b);
}

value floor_divide(value a, value b) {
  const value remainder = emit(op::fmod, a, b);
  const value truncated = emit(op::divide, a - remainder, b);
  const value nearly_whole = select(was_rounded_up(remainder, b), truncated - 1, truncated);
  const value below = emit(op::floor, nearly_whole);
  const value whole = select(nearly_whole - below > 0.5, below + 1, below);
  return times_sign_of(times_sign_of(select(b == 0, magnitude(a) * infinity, magnitude(whole)), a),
                       b);
}

value ieee_remainder(value a, value b, bool flushes) {
  const auto [left, quotient_is_odd] = divide_magnitudes(a, b, flushes);
  const value missing = add_to_divisor(exact_magnitude(b), exactly_negated(left), flushes);
  const value rounds_up =
      (bits_of(missing) < bits_of(left)) | ((bits_of(missing) == bits_of(left)) & quotient_is_odd);
  return times_sign_of(select(rounds_up, exactly_negated(missing), left), a);
}

}  // namespace fusile::math
