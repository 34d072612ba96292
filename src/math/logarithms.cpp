#include "math/polynomials.hpp"
#include "math/routines.hpp"

namespace fusile::math {
namespace {

constexpr wide_constant log10_of_2{0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};

/// What log(1 + `x`) adds to `x`, for 1 + `x` within a factor of sqrt(2) of 1. The quotient's error
/// reaches only this small term, since 2 s = x - s x.
value log1p_correction(value x) {
  const value s = x / (x + 2);
  const value square = s * s;
  return s * mul_add(square, polynomial(square, fits::log), -x);
}

/// A natural logarithm as `doublings * ln2 + linear + correction`.
struct logarithm {
  value doublings;
  value linear;
  value correction;
};

logarithm log_parts(value x) {
  const auto [significand, exponent] = decompose(x, root_of_half);
  const value linear = significand - 1;
  return {exponent_as_float(exponent), linear, log1p_correction(linear)};
}

value natural(const logarithm& parts) {
  return mul_add(parts.doublings, ln2.nearest, parts.linear + parts.correction);
}

/// `result` where `x` is positive and finite, else what every logarithm of `x` is.
value with_special_values(value x, value result) {
  const value at_most_zero = select(is_zero(x), -infinity, as_type_of(x, not_a_number));
  return select(as_signed(bits_of(x)) > 0, select(x < infinity, result, x), at_most_zero);
}

}  // namespace

value log(value x) { return with_special_values(x, natural(log_parts(x))); }

value log2(value x) {
  using std::numbers::log2e;
  const auto [doublings, linear, correction] = log_parts(x);
  return with_special_values(x, doublings + mul_add(linear, log2e, correction * log2e));
}

value log10(value x) {
  using std::numbers::log10e;
  const auto [doublings, linear, correction] = log_parts(x);
  const wide step = split(log10_of_2, x);
  const value rest = mul_add(linear, log10e, mul_add(correction, log10e, doublings * step.low));
  return with_special_values(x, mul_add(doublings, step.high, rest));
}

value log1p(value x) {
  const value sum = 1 + x;
  const auto [significand, exponent] = decompose_normal(sum, root_of_half);
  const value lost = select(x < 0x1p60, (x - (sum - 1)) * power_of_two(-exponent), 0);
  const value linear = (significand - 1) + lost;
  const value result = natural({exponent_as_float(exponent), linear, log1p_correction(linear)});
  return select(x == 0, x, with_special_values(sum, result));
}

value logaddexp(value a, value b) {
  const value larger = select(a > b, a, b);
  const value smaller = select(a > b, b, a);

  // The gap stays wide, as its rounding error would grow in `exp`. Equal infinities have none.
  const decomposed ratio =
      wide_exp(ordered_sum(select(a == b, 0, smaller), select(a == b, 0, -larger)));
  return larger + emit(op::log1p, scale(ratio.significand, ratio.exponent));
}

}  // namespace fusile::math
