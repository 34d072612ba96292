#include "math/lower.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "graph/verify.hpp"
#include "math/doubles.hpp"
#include "math/halves.hpp"
#include "math/routines.hpp"
#include "math/subnormals.hpp"

namespace fusile::math {
namespace {

[[noreturn]] void fail_undefined(op code, value operand) {
  fail("{}: not defined for {}", graph::traits(code).name, operand.type());
}

value expand_on_integers(op code, std::span<const value> in) {
  switch (code) {
    case op::divide: return integer_divide(in[0], in[1]);
    case op::fmod: return integer_fmod(in[0], in[1]);
    case op::floor_divide: return integer_floor_divide(in[0], in[1]);
    case op::floor_mod: return integer_floor_mod(in[0], in[1]);
    case op::shift_left: return shift_left(in[0], in[1]);
    case op::shift_right: return shift_right(in[0], in[1]);
    case op::minimum: return minimum(in[0], in[1]);
    case op::maximum: return maximum(in[0], in[1]);
    case op::abs: return integer_abs(in[0]);
    case op::sign: return integer_sign(in[0]);
    case op::pow: return integer_pow(in[0], in[1]);
    case op::count_bits: return count_bits(in[0]);
    case op::count_leading_zeros: return count_leading_zeros(in[0]);
    case op::rotate_left: return rotate_left(in[0], in[1]);
    case op::half_to_float: return half_to_float(in[0]);
    case op::philox: return philox_word(in[0], in[1], in[2]);
    default: fail_undefined(code, in[0]);
  }
}

value expand_on_floats(op code, std::span<const value> in, const target& device) {
  const value x = in.front();
  const value y = in.back();
  const bool is_inexact = !device.is_exact(x.type());
  if (code == op::sqrt && !is_inexact) return emit(op::raw_sqrt, x);
  switch (code) {
    case op::floor: return floor(x);
    case op::ceil: return ceil(x);
    case op::trunc: return trunc(x);
    case op::round_even: return round_even(x);
    case op::divide: return is_inexact ? refined_divide(x, y) : x / y;
    case op::fmod: return fmod(x, y, is_inexact);
    case op::floor_divide: return floor_divide(x, y);
    case op::floor_mod: return floor_mod(x, y, is_inexact);
    case op::ieee_remainder: return ieee_remainder(x, y, is_inexact);
    case op::minimum: return minimum(x, y);
    case op::maximum: return maximum(x, y);
    case op::fmin: return fmin(x, y);
    case op::fmax: return fmax(x, y);
    case op::abs: return magnitude(x);
    case op::sign: return sign(x);
    case op::round_away: return round_away(x);
    case op::signbit: return has_sign_bit(x);
    case op::isnan: return is_nan(x);
    case op::isinf: return magnitude(x) == infinity;
    case op::isfinite: return magnitude(x) < infinity;
    case op::pow: return pow(x, y);
    case op::float_to_half: return float_to_half(x);
#define FUSILE_OPERANDS_1 x
#define FUSILE_OPERANDS_2 x, y
#define FUSILE_MATH_FUNCTION(name, arity, ...) \
  case op::name: return name(FUSILE_OPERANDS_##arity);
#include <fusile/detail/operations.inc>
    default: fail_undefined(code, x);
  }
}

value expand(const graph::instruction& line, std::span<const value> operands,
             const target& device) {
  if (line.code == op::cast) return cast_to(line.type, operands[0]);
  if (is_float(operands[0].type())) return expand_on_floats(line.code, operands, device);
  return expand_on_integers(line.code, operands);
}

bool is_missing(const graph::instruction& line, const graph::function& owner,
                const target& device) {
  if (graph::has_flag(line.code, graph::op_flags::needs_ieee)) return !device.is_exact(line.type);
  if (graph::has_flag(line.code, graph::op_flags::primitive)) return false;
  return !device.has_own || !device.has_own(line.code, owner.body[line.operands[0]].type);
}

/// Replaces each operation that the device lacks by its routine, which may use simpler ones.
graph::function expand_once(const graph::function& original, const target& device) {
  graph::builder code;
  const auto rewrite = [&](const graph::instruction& line, std::span<const value> operands) {
    return is_missing(line, original, device) ? expand(line, operands, device)
                                              : code.repeat(line, operands);
  };
  return code.finish(code.rewrite_function(original, code.arguments(original.arguments), rewrite));
}

/// A zero dividend sends a GPU's division down its slow path, and a softmax with a mask is full of
/// them. A moderate stand-in gives a quotient whose product with the zero is the result.
graph::function with_zero_powers_apart(const graph::function& original) {
  graph::builder code;
  const auto rewrite = [&](const graph::instruction& line, std::span<const value> in) {
    if (line.code != op::divide || line.type != f32 ||
        original.body[line.operands[0]].code != op::exp) {
      return code.repeat(line, in);
    }
    const value vanishes = is_zero(in[0]);
    const value quotient = emit(op::divide, select(vanishes, 0x1p-30, in[0]), in[1]);
    return select(vanishes, in[0] * quotient, quotient);
  };
  return code.finish(code.rewrite_function(original, code.arguments(original.arguments), rewrite));
}

}  // namespace

graph::function lower(const graph::function& original, const target& device) {
  graph::verify(original);
  graph::function lowered = original.uses(op::exp) ? with_zero_powers_apart(original) : original;
  // This comes first, since a subnormal bf16 is a subnormal f32.
  if (lowered.uses(bf16) || std::ranges::count(lowered.arguments, bf16) > 0)
    lowered = without_halves(lowered, bf16);
  if (!device.conforms_to_ieee) lowered = with_subnormal_arguments(lowered, device);
  lowered = without_halves(lowered, f16);
  const auto needs_routine = [&](const graph::instruction& line) {
    return is_missing(line, lowered, device);
  };
  while (std::ranges::any_of(lowered.body, needs_routine)) lowered = expand_once(lowered, device);
  if (!device.has_f64 && lowered.uses(f64)) lowered = without_doubles(lowered);
  graph::verify(lowered);
  return lowered;
}

}  // namespace fusile::math
