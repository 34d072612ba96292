#include "cpu/primitives.hpp"

#include "base/fail.hpp"
#include "cpu/vectors.hpp"
#include "math/lower.hpp"

namespace fusile::cpu {
namespace {

using graph::op;

/// LLVM calls the result of some operands poison, which would spread to masks and branches.
ir_value freeze(ir_writer& ir, const ir_value& value) {
  return ir.let(value.type, "freeze {}", value);
}

ir_value convert(ir_writer& ir, const ir_value& value, dtype from, dtype to) {
  const std::string type = vector_type(to, ir.lanes());
  const bool narrows = size_of(to) < size_of(from);
  if (is_float(from) && is_float(to)) return ir.convert(narrows ? "fptrunc" : "fpext", value, type);
  if (is_float(from)) {
    return freeze(ir, ir.convert(is_signed_integer(to) ? "fptosi" : "fptoui", value, type));
  }
  if (is_float(to)) return ir.convert(is_signed_integer(from) ? "sitofp" : "uitofp", value, type);
  if (narrows) return ir.convert("trunc", value, type);
  return ir.convert(is_signed_integer(from) ? "sext" : "zext", value, type);
}

ir_value multiply_high(ir_writer& ir, const ir_value& a, const ir_value& b) {
  const ir_value wide_a = convert(ir, a, u32, u64);
  const ir_value product = ir.binary("mul", wide_a, convert(ir, b, u32, u64));
  return convert(ir, ir.binary("lshr", product, splat(ir, u64, integer(32))), u64, u32);
}

/// Processors divide no vectors of integers, but f64 holds the quotient of two u32 closely enough
/// to truncate it. Most u64, such as positions, are that small too.
ir_value divide_unsigned(ir_writer& ir, const ir_value& a, const ir_value& b, dtype type) {
  if (type == u32) {
    const ir_value dividend = convert(ir, a, u32, f64);
    return convert(ir, ir.binary("fdiv", dividend, convert(ir, b, u32, f64)), f64, u32);
  }
  const std::string suffix = intrinsic_suffix(type, ir.lanes());
  const ir_value divisor =
      ir.call_intrinsic(b.type, "umax." + suffix, {b, splat(ir, type, integer(1))});
  const auto lane_by_lane = [&] { return ir_values{ir.binary("udiv", a, divisor)}; };
  if (ir.lanes() == 1) return lane_by_lane().front();
  const auto as_u32 = [&] {
    const ir_value quotient =
        divide_unsigned(ir, convert(ir, a, type, u32), convert(ir, divisor, type, u32), u32);
    return ir_values{convert(ir, quotient, u32, type)};
  };
  const ir_value all_bits =
      ir.call_intrinsic("i64", "vector.reduce.or." + suffix, {ir.binary("or", a, divisor)});
  return ir.choose(ir.let("i1", "icmp ule {}, {}", all_bits, UINT32_MAX), as_u32, lane_by_lane)
      .front();
}

std::string half_type(const ir_writer& ir) {
  return ir.lanes() == 1 ? "half" : fmt::format("<{} x half>", ir.lanes());
}

}  // namespace

bool is_instruction(op code, dtype type) {
  if (code == op::count_bits) return true;
#ifdef __x86_64__
  // Processors with AVX2 have F16C. On others LLVM would call routines that the process may lack.
  if (!__builtin_cpu_supports("avx2")) return false;
#endif
  return math::converts_half(code, type);
}

ir_value write_primitive(ir_writer& ir, const graph::instruction& line,
                         const graph::function& owner, const ir_values& values) {
  ir_values in(graph::traits(line.code).arity);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = values[line.operands[i]];
  const graph::instruction& last = owner.body[line.operands[in.size() - 1]];
  const bool is_by_literal = last.code == op::literal;
  const dtype type = last.type;

  const auto by_type = [&](const char* for_floats, const char* for_signed, const char* otherwise) {
    if (is_float(type)) return for_floats;
    return is_signed_integer(type) ? for_signed : otherwise;
  };
  const auto binary = [&](const char* opcode) { return ir.binary(opcode, in[0], in[1]); };
  const auto shift = [&](const char* opcode) {
    return is_by_literal ? binary(opcode) : freeze(ir, binary(opcode));
  };
  const auto compare = [&](const char* opcode) {
    return ir.let(vector_type(boolean, ir.lanes()), "{} {}, {}", opcode, in[0], in[1].name);
  };
  const auto intrinsic = [&](const char* name) {
    return ir.call_intrinsic(in[0].type,
                             fmt::format("{}.{}", name, intrinsic_suffix(type, ir.lanes())), in);
  };

  switch (line.code) {
    case op::add: return binary(by_type("fadd", "add", "add"));
    case op::subtract: return binary(by_type("fsub", "sub", "sub"));
    case op::multiply: return binary(by_type("fmul", "mul", "mul"));
    case op::negate:
      if (is_float(type)) return ir.let(in[0].type, "fneg {}", in[0]);
      return ir.binary("sub", {in[0].type, "zeroinitializer"}, in[0]);
    case op::mul_add: return intrinsic("fmuladd");
    case op::multiply_high: return multiply_high(ir, in[0], in[1]);
    case op::raw_divide:
      if (is_float(type)) return binary("fdiv");
      return is_by_literal ? binary("udiv") : divide_unsigned(ir, in[0], in[1], type);
    case op::raw_sqrt: return intrinsic("sqrt");
    case op::raw_abs: return intrinsic("fabs");
    case op::raw_shift_left: return shift("shl");
    case op::raw_shift_right: return shift(is_signed_integer(type) ? "ashr" : "lshr");
    case op::raw_convert: return convert(ir, in[0], type, line.type);
    case op::bit_cast: return ir.convert("bitcast", in[0], vector_type(line.type, ir.lanes()));
    case op::bit_and: return binary("and");
    case op::bit_or: return binary("or");
    case op::bit_xor: return binary("xor");
    case op::bit_not: return ir.binary("xor", in[0], splat(ir, type, integer(-1)));
    case op::equal: return compare(by_type("fcmp oeq", "icmp eq", "icmp eq"));
    case op::not_equal: return compare(by_type("fcmp une", "icmp ne", "icmp ne"));
    case op::less: return compare(by_type("fcmp olt", "icmp slt", "icmp ult"));
    case op::less_equal: return compare(by_type("fcmp ole", "icmp sle", "icmp ule"));
    case op::select: return ir.select(in[0], in[1], in[2]);
    case op::count_bits: return intrinsic("ctpop");
    case op::floor: return intrinsic("floor");
    case op::ceil: return intrinsic("ceil");
    case op::trunc: return intrinsic("trunc");
    case op::round_even: return intrinsic("nearbyint");
    case op::half_to_float:
      return ir.convert("fpext", ir.convert("bitcast", in[0], half_type(ir)),
                        vector_type(f32, ir.lanes()));
    case op::float_to_half:
      return ir.convert("bitcast", ir.convert("fptrunc", in[0], half_type(ir)),
                        vector_type(u16, ir.lanes()));
    default: fail("cpu: {} is not a primitive", graph::traits(line.code).name);
  }
}

}  // namespace fusile::cpu
