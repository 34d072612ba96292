#include "math/doubles.hpp"

#include "base/fail.hpp"
#include "math/soft_fields.hpp"
#include "math/soft_float.hpp"

namespace fusile::math {
namespace {

using soft::is_nan_bits;
using soft::sign_bit;
using soft::without_sign;

dtype as_held(dtype type) { return type == f64 ? u64 : type; }

/// An unsigned number with the order of the f64, and the same for both zeros.
value rank_of(value x) { return select(x >= sign_bit, -x, x | sign_bit); }

value are_ordered(value a, value b) { return !(is_nan_bits(a) | is_nan_bits(b)); }

value are_equal(value a, value b) {
  if (a.position == b.position) return !is_nan_bits(a);
  return ((a == b) & !is_nan_bits(b)) | (without_sign(a | b) == 0);
}

value on_doubles(const graph::instruction& line, std::span<const value> in) {
  const value x = in.front();
  const value y = in.back();
  switch (line.code) {
    case op::copy:
    case op::bit_cast: return x;
    case op::select: return select(in[0], in[1], in[2]);
    case op::negate: return x ^ sign_bit;
    case op::raw_abs: return without_sign(x);
    case op::add: return soft::add(x, y);
    case op::subtract: return soft::add(x, y ^ sign_bit);
    case op::multiply: return soft::multiply(x, y);
    case op::mul_add: return soft::fused_multiply_add(in[0], in[1], in[2]);
    case op::raw_divide: return soft::divide(x, y);
    case op::raw_sqrt: return soft::square_root(x);
    case op::raw_convert:
      return line.type == f32 ? soft::to_f32(x) : soft::to_integer(line.type, x);
    case op::equal: return are_equal(x, y);
    case op::not_equal: return !are_equal(x, y);
    case op::less: return are_ordered(x, y) & (rank_of(x) < rank_of(y));
    case op::less_equal: return are_ordered(x, y) & (rank_of(x) <= rank_of(y));
    case op::floor:
    case op::ceil:
    case op::trunc:
    case op::round_even: return soft::to_whole(line.code, x);
    default: fail("{}: has no form for emulated f64", graph::traits(line.code).name);
  }
}

}  // namespace

graph::function without_doubles(const graph::function& original) {
  graph::builder code;
  graph::values arguments;
  for (const dtype type : original.arguments) arguments.push_back(code.argument(as_held(type)));

  const auto rewrite = [&](graph::instruction line, std::span<const value> operands) {
    const bool takes_f64 =
        !operands.empty() && original.body[line.used_operands().back()].type == f64;
    if (takes_f64 && line.code != op::write) return on_doubles(line, operands);
    if (line.code == op::raw_convert && line.type == f64) {
      return is_float(operands[0].type()) ? soft::from_f32(operands[0])
                                          : soft::from_integer(operands[0]);
    }
    line.type = as_held(line.type);
    return code.repeat(line, operands);
  };
  return code.finish(code.rewrite_function(original, arguments, rewrite));
}

}  // namespace fusile::math
