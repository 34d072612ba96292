#include "math/halves.hpp"

#include <optional>

#include "math/lower.hpp"
#include "math/routines.hpp"

namespace fusile::math {
namespace {

value widen(value bits, dtype half) {
  if (half == f16) return emit_as(f32, op::half_to_float, bits);
  return from_bits(convert(u32, bits) << 16);
}

/// A number as the neighbouring f32 whose last bit is set, unless it is exact. Rounding that to a
/// much shorter format gives what rounding the number would.
value round_to_odd(value x) {
  const value nearest = convert(f32, x);
  const value back = is_float(x.type()) ? convert(x.type(), nearest) : cast(x.type(), nearest);
  const value bits = bits_of(nearest);
  const value truncated = select(select(x > 0, back > x, back < x), bits - 1, bits);
  return from_bits(select(back == x, bits, truncated | 1));
}

value narrow(value x, dtype half) {
  // The integers that f32 cannot hold overflow f16.
  const bool rounds_twice =
      x.type() == f64 || (half == bf16 && is_integer(x.type()) && size_of(x.type()) >= 4);
  const value single = rounds_twice ? round_to_odd(x) : cast(f32, x);
  if (half == f16) return emit_as(u16, op::float_to_half, single);
  const value bits = bits_of(single);
  const value nearest = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  return convert(u16, select(is_nan(single), bits >> 16 | 0x40, nearest));
}

/// The operations that are defined on the bits. Conversion hardware may drop the sign of a NaN.
std::optional<value> on_bits(op code, std::span<const value> in, float_format half) {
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

value on_halves(const graph::instruction& line, std::span<const value> operands, dtype half) {
  if (const auto result = on_bits(line.code, operands, format_of(half))) return *result;
  graph::values widened;
  for (const value operand : operands) widened.push_back(widen(operand, half));
  graph::builder& code = *operands[0].owner;
  if (line.type == half) return narrow(code.apply(line.code, widened), half);
  return code.repeat(line, widened);
}

}  // namespace

graph::function without_halves(const graph::function& original, dtype half) {
  const auto held = [half](dtype type) { return type == half ? lowered_type(type) : type; };
  graph::builder code;
  graph::values arguments;
  for (const dtype type : original.arguments) arguments.push_back(code.argument(held(type)));

  const auto rewrite = [&](graph::instruction line, std::span<const value> operands) {
    if (line.code == op::write) return code.repeat(line, operands);
    if (!operands.empty() && original.body[line.operands[operands.size() - 1]].type == half) {
      return on_halves(line, operands, half);
    }
    const bool converts = line.code == op::cast || line.code == op::raw_convert;
    if (converts && line.type == half) return narrow(operands[0], half);
    line.type = held(line.type);
    return code.repeat(line, operands);
  };
  return code.finish(code.rewrite_function(original, arguments, rewrite));
}

}  // namespace fusile::math
