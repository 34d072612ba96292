#include "math/routines.hpp"

namespace fusile::math {

value sqrt(value x) {
  const value root = emit(op::raw_sqrt, x);
  const value refined = mul_add(mul_add(-root, root, x), 0.5 / root, root);

  // Zeros and infinity refine to NaN, and the square of the smallest roots may have flushed.
  return select(refined > by_type(x, 0x1p-60, 0x1p-500), refined, root);
}

value cbrt(value x) {
  const value size = exact_magnitude(x);
  const auto [significand, exponent] = decompose(size);
  const value third = round_product(exponent_as_float(exponent), 1.0 / 3).integer;
  const value cube = significand * power_of_two(exponent - third - third - third);

  // The line is within 7% on [1/2, 4], and each of Newton's steps squares the error.
  value root = mul_add(cube, 0.235, 0.72);
  for (int step = 0; step < by_type(x, 3, 4); ++step) {
    const value square = root * root;
    root = root - mul_add(square, root, -cube) / (3 * square);
  }
  return select((!is_zero(x)) & (size < infinity), times_sign_of(root * power_of_two(third), x), x);
}

value hypot(value a, value b) {
  // Beyond these bounds a square could overflow or lose bits.
  const double bound = by_type(a, 0x1p50, 0x1p400);
  const double step = by_type(a, 0x1p90, 0x1p600);
  const value size = magnitude(a) + magnitude(b);
  const auto factor = [&](double if_large) {
    return select(size > bound, if_large, select(size < 1 / bound, 1 / if_large, as_type_of(a, 1)));
  };
  const value x = a * factor(1 / step);
  const value y = b * factor(1 / step);
  const value length = emit(op::sqrt, mul_add(x, x, y * y)) * factor(step);
  return select((magnitude(a) == infinity) | (magnitude(b) == infinity), infinity, length);
}

}  // namespace fusile::math
