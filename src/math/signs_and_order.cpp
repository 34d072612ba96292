#include "math/routines.hpp"

namespace fusile::math {

value minimum(value a, value b) {
  return select(is_float(a.type()) ? (a < b) | is_nan(a) : a < b, a, b);
}

value maximum(value a, value b) {
  return select(is_float(a.type()) ? (a > b) | is_nan(a) : a > b, a, b);
}

value fmin(value a, value b) { return select((a < b) | is_nan(b), a, b); }

value fmax(value a, value b) { return select((a > b) | is_nan(b), a, b); }

value sign(value x) { return select(x > 0, 1, select(x < 0, -1, select(is_nan(x), x, 0))); }

value round_away(value x) {
  const value whole = emit(op::trunc, x);
  return select(magnitude(x - whole) >= 0.5, whole + emit(op::copysign, 1, x), whole);
}

value copysign(value x, value source) {
  return from_bits(copysign_bits(bits_of(x), bits_of(source), format_of(x.type())));
}

value nextafter(value from, value toward) {
  return from_bits(nextafter_bits(bits_of(from), bits_of(toward), format_of(from.type())));
}

value copysign_bits(value x, value source, float_format format) {
  return (x & (format.sign_mask() - 1)) | (source & format.sign_mask());
}

value nextafter_bits(value from, value toward, float_format format) {
  const value from_size = from & (format.sign_mask() - 1);
  const value toward_size = toward & (format.sign_mask() - 1);
  const value grows = (from_size < toward_size) & ((from ^ toward) < format.sign_mask());
  const value stepped =
      select(from_size == 0, (toward & format.sign_mask()) | 1, select(grows, from + 1, from - 1));

  const value has_arrived = (from == toward) | ((from_size | toward_size) == 0);
  const value gives_toward = has_arrived | (toward_size > format.infinity_bits());
  return select(from_size > format.infinity_bits(), from, select(gives_toward, toward, stepped));
}

}  // namespace fusile::math
