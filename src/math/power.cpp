#include "math/polynomials.hpp"
#include "math/routines.hpp"

namespace fusile::math {
namespace {

constexpr wide_constant two_thirds{2.0 / 3, 0x1.5555555555555p-55};

/// (`x` - 1) / (`x` + 1), split, for `x` near 1.
wide log_series_argument(value x) {
  const value dividend = x - 1;
  const value reciprocal = 1 / (x + 1);
  const value divisor_high = split(x + 1).high;
  const value divisor_low = x - (divisor_high - 1);
  const value high = split(dividend * reciprocal).high;
  return {high, mul_add(-high, divisor_low, mul_add(-high, divisor_high, dividend)) * reciprocal};
}

/// The logarithm of a positive finite `x`, split. `pow` magnifies its error up to 745 times.
wide wide_log(value x) {
  const auto [significand, exponent] = decompose(x, root_of_half);
  const wide s = log_series_argument(significand);
  const wide square = product(s, s);
  const value z = square.high + square.low;
  const value higher_terms = mul_add(z * z, polynomial(z, fits::wide_log), square.low);
  const wide series = split_sum(as_type_of(x, 3), {square.high, higher_terms});
  const wide fraction = product(split(product(s, series)), split(two_thirds, x));

  const value doublings = exponent_as_float(exponent);
  const wide step = split(ln2, x);
  return split_sum(doublings * step.high,
                   {fraction.high, mul_add(doublings, step.low, fraction.low)});
}

value is_whole(value x) { return bits_of(emit(op::round_even, x)) == bits_of(x); }

}  // namespace

value pow(value base, value exponent) {
  // A larger exponent changes no result: this one is even, and takes every base but 1 out of range.
  const value y = clamp_magnitude(exponent, 0x1p64);
  const value size = exact_magnitude(base);
  const decomposed power = wide_exp(product(split(y), wide_log(size)));

  const value is_ordinary = (!is_zero(base)) & (size < infinity);
  const value extreme = select(is_zero(base) ^ has_sign_bit(y), 0, as_type_of(y, infinity));
  const value result = select(is_ordinary, scale(power.significand, power.exponent), extreme);
  const value is_odd = is_whole(y) & !is_whole(y * 0.5);
  const value is_undefined =
      is_nan(base) | is_nan(y) | (is_ordinary & has_sign_bit(base) & !is_whole(y));
  return select(
      (base == 1) | is_zero(y), 1,
      select(is_undefined, not_a_number, select(is_odd, times_sign_of(result, base), result)));
}

}  // namespace fusile::math
