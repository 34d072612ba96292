#include "math/halves.hpp"

#include <optional>

#include "math/lower.hpp"
#include "math/routines.hpp"

namespace fusile::math {
namespace {

constexpr float_format half = format_of(f16);

value widen(value bits) { return emit_as(f32, op::half_to_float, bits); }

/// An f64 as the neighbouring f32 whose last bit is set, unless it is exact. Rounding that to a
/// much shorter format gives what rounding the f64 would.
value round_to_odd(value x) {
  const value nearest = convert(f32, x);
  const value back = convert(f64, nearest);
  const value bits = bits_of(nearest);
  const value truncated = select(magnitude(back) > magnitude(x), bits - 1, bits);
  return from_bits(select(back == x, bits, truncated | 1));
}

/// Integers do not round twice: those that f32 cannot hold overflow f16.
value narrow(value x) {
  return emit_as(u16, op::float_to_half, x.type() == f64 ? round_to_odd(x) : cast(f32, x));
}

/// The operations that are defined on the bits. Conversion hardware may drop the sign of a NaN.
std::optional<value> on_bits(op code, std::span<const value> in) {
  switch (code) {
    case op::copy:
    case op::bit_cast: return in[0];
    case op::select: return select(in[0], in[1], in[2]);
    case op::negate: return in[0] ^ half.sign_mask();
    case op::abs:
    case op::raw_abs: return in[0] & (half.sign_mask() - 1);
    case op::signbit: return in[0] >= half.sign_mask();
    case op::copysign: return copysign_bits(in[0], in[1], half);
    case op::nextafter: return nextafter_bits(in[0], in[1], half);
    default: return std::nullopt;
  }
}

value on_halves(const graph::instruction& line, std::span<const value> operands) {
  if (const std::optional<value> result = on_bits(line.code, operands)) return *result;
  graph::values widened;
  for (const value operand : operands) widened.push_back(widen(operand));
  graph::builder& code = *operands[0].owner;
  if (line.type == f16) return narrow(code.apply(line.code, widened));
  return code.repeat(line, widened);
}

}  // namespace

graph::function without_halves(const graph::function& original) {
  graph::builder code;
  graph::values arguments;
  for (const dtype type : original.arguments)
    arguments.push_back(code.argument(lowered_type(type)));

  const auto rewrite = [&](graph::instruction line, std::span<const value> operands) {
    if (line.code == op::write) return code.repeat(line, operands);
    if (!operands.empty() && original.body[line.operands[operands.size() - 1]].type == f16) {
      return on_halves(line, operands);
    }
    const bool converts = line.code == op::cast || line.code == op::raw_convert;
    if (converts && line.type == f16) return narrow(operands[0]);
    line.type = lowered_type(line.type);
    return code.repeat(line, operands);
  };
  return code.finish(code.rewrite_function(original, arguments, rewrite));
}

}  // namespace fusile::math
