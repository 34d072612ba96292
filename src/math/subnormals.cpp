#include "math/subnormals.hpp"

#include <cmath>

#include "math/routines.hpp"

namespace fusile::math {
namespace {

double growth(value x) { return std::ldexp(1, enlargement(x)); }
double tiny_limit(value x) { return smallest_normal(x) * growth(x); }
std::uint64_t tiny_limit_bits(value x) { return scalar(tiny_limit(x)).astype(x.type()).bits(); }

/// True for zeros too.
value is_below_normal(value x) { return magnitude(x) < smallest_normal(x); }

/// `enlarged` for a subnormal `x` or a zero. A subnormal number's fraction, under the exponent of
/// the limit, is the limit plus the result.
value enlarged_subnormal(value x) {
  return times_sign_of(magnitude(from_bits(bits_of(x) | tiny_limit_bits(x))) - tiny_limit(x), x);
}

/// `x` if it is normal, and else enlarged. The caller makes up for that with `where_subnormal`.
value normalized(value x) { return select(is_below_normal(x), enlarged_subnormal(x), x); }

value where_subnormal(value x, double factor) {
  return select(is_below_normal(x), factor, as_type_of(x, 1));
}

/// For a function of the ratio alone. An operand that is too large to grow stays as it is: beside a
/// tiny one, the ratio overflows or underflows either way.
value of_ratio(op code, value a, value b) {
  const double too_large = std::ldexp(1, format_of(a.type()).bias() + 1 - enlargement(a));
  const value grows = is_tiny(a) | is_tiny(b);
  const auto scaled = [&](value x) {
    return select(grows & (magnitude(x) < too_large), enlarged(x), x);
  };
  return emit(code, scaled(a), scaled(b));
}

value hypot(value a, value b) {
  const value grows = is_tiny(magnitude(a) + magnitude(b));
  const value length =
      emit(op::hypot, select(grows, enlarged(a), a), select(grows, enlarged(b), b));
  return select(grows, shrunk(length), length);
}

/// Nearly all operands are moderate, and then take a quarter of the instructions.
value divide(value x, value y, const target& device) {
  graph::builder& code = *x.owner;
  const value quick = divide_moderate(x, y, device.fuses_mul_add);
  code.begin_if(is_moderate(x) & is_moderate(y));
  code.begin_else();
  const value careful = emit(op::divide, normalized(x), normalized(y)) *
                        where_subnormal(x, 1 / growth(x)) * where_subnormal(y, growth(y));
  return code.end_if({&quick, 1}, {&careful, 1}).front();
}

value cast_to(dtype type, value x) {
  if (type == boolean) return !is_zero(x);
  if (type != f64) return cast(type, x);
  const value wide = cast(f64, normalized(x));
  return select(is_below_normal(x), wide * (1 / growth(x)), wide);
}

/// The operations that are left out need nothing. Either a subnormal argument gives what zero
/// does, or their routines read it through its bits on every device.
value rewritten(const graph::instruction& line, std::span<const value> operands,
                const target& device) {
  const value x = operands.front();
  const value y = operands.back();
  if (graph::has_flag(line.code, graph::op_flags::identity_near_zero)) {
    return select(is_below_normal(x), x, emit(line.code, x));
  }
  switch (line.code) {
    case op::cast: return cast_to(line.type, x);
    case op::abs: return exact_magnitude(x);
    case op::sign: return emit(op::sign, normalized(x));
    case op::sqrt:
      return emit(op::sqrt, normalized(x)) * where_subnormal(x, 1 / std::sqrt(growth(x)));
    case op::divide: return divide(x, y, device);
    case op::floor_divide:
    case op::atan2: return of_ratio(line.code, x, y);
    case op::hypot: return hypot(x, y);
    case op::erf:
      return select(is_below_normal(x),
                    shrunk(enlarged_subnormal(x) * (2 * std::numbers::inv_sqrtpi)),
                    emit(op::erf, x));
    default: return x.owner->repeat(line, operands);
  }
}

}  // namespace

value is_tiny(value x) { return magnitude(x) < tiny_limit(x); }

value enlarged(value x) { return select(is_below_normal(x), enlarged_subnormal(x), x * growth(x)); }

value shrunk(value x) {
  // The sum is rounded to the spacing that the result must have.
  const value subnormal = from_bits(bits_of(magnitude(x) + tiny_limit(x)) - tiny_limit_bits(x));
  return select(is_tiny(x), times_sign_of(subnormal, x), x * (1 / growth(x)));
}

graph::function with_subnormal_arguments(const graph::function& original, const target& device) {
  graph::builder code;
  const auto rewrite = [&](const graph::instruction& line, std::span<const value> operands) {
    // An f16 is computed as an f32, in which it is never subnormal.
    const dtype type = operands.empty() ? boolean : operands[0].type();
    const bool may_flush =
        (type == f32 || type == f64) && !device.is_exact(type) && !device.emulates(line.type);
    return may_flush ? rewritten(line, operands, device) : code.repeat(line, operands);
  };
  return code.finish(code.rewrite_function(original, code.arguments(original.arguments), rewrite));
}

}  // namespace fusile::math
