#include "random/quantiles.hpp"

#include <cmath>

#include "random/polynomials.hpp"

namespace fusile::random {
namespace {

using graph::op;
using graph::value;
using math::mul_add;

int width_of(value bits) { return 8 * static_cast<int>(size_of(bits.type())); }

value as_float(value whole) { return math::convert(width_of(whole) == 32 ? f32 : f64, whole); }

/// `(whole + 1/2) * 2^exponent`, which is never zero.
value midpoint(value whole, int exponent) {
  return mul_add(as_float(whole), std::ldexp(1, exponent), std::ldexp(0.5, exponent));
}

/// Twice the `open_fraction`, less one, which keeps its precision near 0 too.
value centred_fraction(value bits) {
  const int top = width_of(bits) - 1;
  return midpoint(math::as_signed(bits ^ (1ULL << top)), -top);
}

fits::piece::extent extent_of(const fits::piece& part, value like) {
  return math::by_type(like, part.for_f32, part.for_f64);
}

/// -log2(`x`) less the centre of `fits::body`, for a positive normal `x`. The error is small only
/// in absolute terms, which is all that a quantile needs, and it takes half the instructions of
/// `op::log2`. A GPU's normals are bound by arithmetic, so each one counts.
value centred_depth(value x) {
  // The significand is divided by sqrt(2), which supplies the centre's half.
  constexpr auto ends_in_half = [](double centre) {
    return centre - 0.5 == static_cast<int>(centre);
  };
  static_assert(ends_in_half(fits::body.for_f32.centre) && ends_in_half(fits::body.for_f64.centre));
  const int doublings = static_cast<int>(extent_of(fits::body, x).centre) + 1;

  const math::float_format format = math::format_of(x.type());
  const value bits = math::bits_of(x);
  const value exponent =
      math::as_signed(bits >> format.fraction_bits) + (doublings - format.bias());
  const value significand =
      math::from_bits((bits & format.fraction_mask()) | scalar(1).astype(x.type()).bits());
  const value linear = mul_add(significand, math::root_of_half, -1);
  return -mul_add(linear, math::polynomial(linear, fits::log2), math::exponent_as_float(exponent));
}

/// The quantile over the balance t, from the centred depth of 1 - t^2. It leaves out the pieces
/// that lie beyond `greatest_depth`.
value stretch(value centred, double greatest_depth) {
  fits::piece::extent covered = extent_of(fits::body, centred);
  const value depth = centred + covered.centre;
  value result = math::polynomial(centred, fits::body.terms);
  for (const fits::piece& part : {fits::tail, fits::far_tail}) {
    if (covered.greatest_depth >= greatest_depth) break;
    const fits::piece::extent next = extent_of(part, depth);
    const value deeper = math::polynomial(emit(op::sqrt, depth) - next.centre, part.terms);
    result = select(depth > covered.greatest_depth, deeper, result);
    covered = next;
  }
  return result;
}

}  // namespace

value open_fraction(value bits) { return midpoint(bits, -width_of(bits)); }

value unit_fraction(value bits) {
  const int kept = width_of(bits) == 32 ? 24 : 53;
  // Signed, which converts in one instruction everywhere.
  return as_float(math::as_signed(bits >> (width_of(bits) - kept))) * std::ldexp(1.0, -kept);
}

value standard_normal(value bits) {
  const int top = width_of(bits) - 1;
  // Read as signed, the bits count the steps from the nearer end of their range.
  const value steps = math::magnitude(as_float(math::as_signed(bits)) + 0.5);
  const double step = std::ldexp(1, -top);
  const value sides = steps * mul_add(steps, -step * step, 2 * step);
  return centred_fraction(bits) * stretch(centred_depth(sides), top);
}

value standard_exponential(value bits) {
  return math::magnitude(emit(op::log, open_fraction(bits)));
}

normal_slice<double> slice_between(double low, double high) {
  const auto above = [](double x) { return std::erfc(x * math::root_of_half) / 2; };
  const auto balance = [](double x) { return std::erf(x * math::root_of_half); };
  const double least_below = above(-low) / above(-high);
  const double least_above = above(high) / above(low);
  return {{least_below, 1 - least_below},
          {least_above, 1 - least_above},
          {(balance(high) + balance(low)) / 2, (balance(high) - balance(low)) / 2},
          std::log2(4 * above(-high) * above(low))};
}

value sliced_normal(value bits, const normal_slice<value>& slice) {
  const auto along = [](const normal_slice<value>::line& path, value fraction) {
    return mul_add(fraction, path.growth, path.start);
  };
  const value sides =
      along(slice.below, open_fraction(bits)) * along(slice.above, open_fraction(~bits));
  return along(slice.balance, centred_fraction(bits)) *
         stretch(centred_depth(sides) - slice.log_scale, math::infinity);
}

}  // namespace fusile::random
