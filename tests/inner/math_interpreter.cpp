#include "math_interpreter.hpp"

#include <cmath>
#include <limits>

#include "base/fail.hpp"
#include "graph/builder.hpp"
#include "math/lower.hpp"

namespace fusile::math::testing {
namespace {

using graph::op;
using word = std::uint64_t;

[[noreturn]] void refuse(op code, std::string_view reason) {
  fail("interpreter: {} {}", graph::traits(code).name, reason);
}

/// `exact` moved by up to `ulps`, by an amount that its own bits decide.
template <class T>
T perturb(long double exact, double ulps) {
  const T nearest = static_cast<T>(exact);
  if (!std::isnormal(nearest)) return nearest;
  const double noise =
      static_cast<double>(scalar(nearest).bits() * 0x9e3779b97f4a7c15) * 0x1p-63 - 1;
  const long double ulp = std::ldexp(std::numeric_limits<T>::epsilon() * 1.0L, std::ilogb(exact));
  const T moved = static_cast<T>(exact + noise * (ulps - 0.5) * ulp);
  return std::isnormal(moved) ? moved : nearest;
}

template <class T, class Bits>
word compute_float(op code, dtype result, const word* in, float_mode mode) {
  constexpr T smallest = std::numeric_limits<T>::min();
  const auto flush = [&](T x) {
    return mode.flushes && x > -smallest && x < smallest ? std::copysign(T{0}, x) : x;
  };
  if (mode.is_sloppy && graph::has_flag(code, graph::op_flags::needs_ieee))
    refuse(code, "is not trusted");
  const auto out = [&](T x) -> word { return std::bit_cast<Bits>(flush(x)); };
  const T a = flush(std::bit_cast<T>(static_cast<Bits>(in[0])));
  const T b = flush(std::bit_cast<T>(static_cast<Bits>(in[1])));
  switch (code) {
    case op::add: return out(a + b);
    case op::subtract: return out(a - b);
    case op::multiply: return out(a * b);
    case op::negate: return out(-a);
    case op::mul_add: {
      const T c = flush(std::bit_cast<T>(static_cast<Bits>(in[2])));
      return out(mode.fuses ? std::fma(a, b, c) : flush(a * b) + c);
    }
    case op::raw_divide:
      if (mode.uses_reciprocal) return out(a * flush(perturb<T>(1.0L / b, 1)));
      if (mode.flushes && std::abs(b) > 1 / smallest) return out(a * flush(1 / b));
      return out(mode.is_sloppy ? perturb<T>(a * 1.0L / b, 2.5) : a / b);
    case op::raw_sqrt:
      return out(mode.is_sloppy ? perturb<T>(std::sqrt(a * 1.0L), 2) : std::sqrt(a));
    case op::raw_abs: return out(std::abs(a));
    case op::raw_convert: {
      const scalar converted = scalar(a).astype(result);
      if (is_integer(result) && converted.as<T>() != std::trunc(a)) refuse(code, "is out of range");
      return converted.bits();
    }
    case op::equal: return a == b;
    case op::not_equal: return a != b;
    case op::less: return a < b;
    case op::less_equal: return a <= b;
    case op::floor: return out(std::floor(a));
    case op::ceil: return out(std::ceil(a));
    case op::trunc: return out(std::trunc(a));
    case op::round_even: return out(std::nearbyint(a));
    default: refuse(code, "is no primitive on floats");
  }
}

/// The result may have bits set beyond its type's.
word compute_integer(op code, dtype type, dtype result, word a, word b) {
  const auto extended = [&](word x) { return scalar(type, x).as<std::int64_t>(); };
  const bool is_signed = is_signed_integer(type);
  const bool shifts = code == op::raw_shift_left || code == op::raw_shift_right;
  if (shifts && b >= 8 * size_of(type)) refuse(code, "shifts too far");
  switch (code) {
    case op::add: return a + b;
    case op::subtract: return a - b;
    case op::multiply: return a * b;
    case op::negate: return -a;
    case op::multiply_high: return a * b >> 32;
    case op::raw_divide:
      if (b == 0 || (type != u32 && type != u64)) refuse(code, "may trap");
      return a / b;
    case op::raw_shift_left: return a << b;
    case op::raw_shift_right: return is_signed ? static_cast<word>(extended(a) >> b) : a >> b;
    case op::raw_convert: return scalar(type, a).astype(result).bits();
    case op::bit_and: return a & b;
    case op::bit_or: return a | b;
    case op::bit_xor: return a ^ b;
    case op::bit_not: return type == boolean ? a ^ 1 : ~a;
    case op::equal: return a == b;
    case op::not_equal: return a != b;
    case op::less: return is_signed ? extended(a) < extended(b) : a < b;
    case op::less_equal: return is_signed ? extended(a) <= extended(b) : a <= b;
    default: refuse(code, "is no primitive on integers");
  }
}

}  // namespace

graph::function single_operation(op code, dtype operands) {
  const bool is_test = graph::traits(code).gives == graph::typing::boolean;
  return single_operation(code, operands, is_test ? boolean : operands);
}

graph::function single_operation(op code, dtype operands, dtype result) {
  graph::builder writer;
  const graph::values arguments =
      writer.arguments(std::vector(graph::traits(code).arity, operands));
  return writer.finish({writer.apply(code, result, arguments)});
}

interpreter::interpreter(const graph::function& original, float_mode mode)
    : mode_(mode),
      result_types_(original.result_types()),
      lowered_(lower(
          original, {.conforms_to_ieee = !mode.is_sloppy, .has_own = {}, .has_f64 = mode.has_f64})),
      registers_(lowered_.body.size()) {
  if (lowered_.uses(f16)) fail("interpreter: lowering left an f16");
  if (lowered_.uses(f64) && !(mode.has_f64 && original.uses(f64))) {
    fail("interpreter: lowering left or added an f64");
  }
}

scalar interpreter::operator()(std::span<const scalar> arguments) {
  const graph::instruction* const body = lowered_.body.data();
  word* const registers = registers_.data();
  const auto length = static_cast<int>(lowered_.body.size());
  int loop_start = 0;  // no routine nests loops, or branches
  executed_ = 0;
  for (int position = 0; position < length; ++position) {
    const graph::instruction& line = body[position];
    switch (line.code) {
      case op::literal: registers[position] = line.immediate; break;
      case op::argument: registers[position] = arguments[line.immediate].bits(); break;
      case op::variable:
      case op::copy:
      case op::bit_cast: registers[position] = registers[line.operands[0]]; break;
      case op::loop_begin: loop_start = position; break;
      case op::loop_while:
        if (registers[line.operands[0]] != 0) break;
        while (body[position].code != op::loop_end) ++position;
        break;
      case op::loop_next: registers[line.operands[0]] = registers[line.operands[1]]; break;
      case op::loop_end: position = loop_start; break;
      case op::if_begin:
        if (registers[line.operands[0]] != 0) break;
        while (body[position].code != op::if_else) ++position;
        break;
      case op::if_else:
        while (body[position].code != op::if_end) ++position;
        break;
      case op::if_end: break;
      default: registers[position] = compute(line); ++executed_;
    }
  }
  return result(0);
}

scalar interpreter::result(std::size_t number) const {
  return {result_types_[number], registers_[lowered_.results[number]]};
}

word interpreter::compute(const graph::instruction& line) const {
  const word* const registers = registers_.data();
  const std::uint32_t* const from = line.operands.data();
  const std::array in{registers[from[0]], registers[from[1]], registers[from[2]]};
  if (line.code == op::select || line.code == op::phi) return in[0] != 0 ? in[1] : in[2];
  const dtype type = lowered_.body[from[0]].type;
  if (type == f32)
    return compute_float<float, std::uint32_t>(line.code, line.type, in.data(), mode_);
  if (type == f64) return compute_float<double, word>(line.code, line.type, in.data(), mode_);
  return scalar(line.type, compute_integer(line.code, type, line.type, in[0], in[1])).bits();
}

}  // namespace fusile::math::testing
