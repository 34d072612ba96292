#include "graph/op_table.hpp"

#include <array>

namespace fusile::graph {
namespace {

constexpr std::array table{
    op_traits{op::literal, "literal", 0, domain::any, typing::given, 0},
    op_traits{op::argument, "argument", 0, domain::any, typing::given, 0},
    op_traits{op::parameter, "parameter", 0, domain::any, typing::given, 0},
    op_traits{op::read, "read", 1, domain::integers, typing::given, 8},
    op_traits{op::variable, "variable", 1, domain::any, typing::same, 0},
    op_traits{op::loop_begin, "loop_begin", 0, domain::any, typing::given, 200},
    op_traits{op::loop_while, "loop_while", 1, domain::bits, typing::same, 1},
    op_traits{op::loop_next, "loop_next", 2, domain::any, typing::same, 0},
    op_traits{op::loop_end, "loop_end", 0, domain::any, typing::given, 0},
    op_traits{op::copy, "copy", 1, domain::any, typing::same, 0},
    op_traits{op::add, "add", 2, domain::numbers, typing::same, 1},
    op_traits{op::subtract, "subtract", 2, domain::numbers, typing::same, 1},
    op_traits{op::multiply, "multiply", 2, domain::numbers, typing::same, 1},
    op_traits{op::negate, "negate", 1, domain::numbers, typing::same, 1},
    op_traits{op::mul_add, "mul_add", 3, domain::floats, typing::same, 1},
    op_traits{op::multiply_high, "multiply_high", 2, domain::integers, typing::same, 1},
    op_traits{op::raw_divide, "raw_divide", 2, domain::numbers, typing::same, 8},
    op_traits{op::raw_sqrt, "raw_sqrt", 1, domain::floats, typing::same, 8},
    op_traits{op::raw_abs, "raw_abs", 1, domain::floats, typing::same, 1},
    op_traits{op::raw_shift_left, "raw_shift_left", 2, domain::integers, typing::same, 1},
    op_traits{op::raw_shift_right, "raw_shift_right", 2, domain::integers, typing::same, 1},
    op_traits{op::raw_convert, "raw_convert", 1, domain::numbers, typing::given, 1},
    op_traits{op::bit_cast, "bit_cast", 1, domain::numbers, typing::given, 0},
    op_traits{op::bit_and, "bit_and", 2, domain::bits, typing::same, 1},
    op_traits{op::bit_or, "bit_or", 2, domain::bits, typing::same, 1},
    op_traits{op::bit_xor, "bit_xor", 2, domain::bits, typing::same, 1},
    op_traits{op::bit_not, "bit_not", 1, domain::bits, typing::same, 1},
    op_traits{op::equal, "equal", 2, domain::any, typing::boolean, 1},
    op_traits{op::not_equal, "not_equal", 2, domain::any, typing::boolean, 1},
    op_traits{op::less, "less", 2, domain::numbers, typing::boolean, 1},
    op_traits{op::less_equal, "less_equal", 2, domain::numbers, typing::boolean, 1},
    op_traits{op::select, "select", 3, domain::any, typing::same, 1},
    op_traits{op::floor, "floor", 1, domain::floats, typing::same, 1},
    op_traits{op::ceil, "ceil", 1, domain::floats, typing::same, 1},
    op_traits{op::trunc, "trunc", 1, domain::floats, typing::same, 1},
    op_traits{op::round_even, "round_even", 1, domain::floats, typing::same, 1},
    op_traits{op::cast, "cast", 1, domain::any, typing::given, 1},
    op_traits{op::divide, "divide", 2, domain::numbers, typing::same, 10},
    op_traits{op::fmod, "fmod", 2, domain::numbers, typing::same, 60},
    op_traits{op::floor_divide, "floor_divide", 2, domain::numbers, typing::same, 60},
    op_traits{op::floor_mod, "floor_mod", 2, domain::numbers, typing::same, 60},
    op_traits{op::ieee_remainder, "ieee_remainder", 2, domain::floats, typing::same, 60},
    op_traits{op::shift_left, "shift_left", 2, domain::integers, typing::same, 2},
    op_traits{op::shift_right, "shift_right", 2, domain::integers, typing::same, 2},
    op_traits{op::minimum, "minimum", 2, domain::numbers, typing::same, 2},
    op_traits{op::maximum, "maximum", 2, domain::numbers, typing::same, 2},
    op_traits{op::fmin, "fmin", 2, domain::floats, typing::same, 2},
    op_traits{op::fmax, "fmax", 2, domain::floats, typing::same, 2},
    op_traits{op::abs, "abs", 1, domain::numbers, typing::same, 1},
    op_traits{op::sign, "sign", 1, domain::numbers, typing::same, 3},
    op_traits{op::round_away, "round_away", 1, domain::floats, typing::same, 5},
    op_traits{op::copysign, "copysign", 2, domain::floats, typing::same, 2},
    op_traits{op::nextafter, "nextafter", 2, domain::floats, typing::same, 10},
    op_traits{op::signbit, "signbit", 1, domain::floats, typing::boolean, 1},
    op_traits{op::isnan, "isnan", 1, domain::floats, typing::boolean, 1},
    op_traits{op::isinf, "isinf", 1, domain::floats, typing::boolean, 1},
    op_traits{op::isfinite, "isfinite", 1, domain::floats, typing::boolean, 1},
    op_traits{op::sqrt, "sqrt", 1, domain::floats, typing::same, 10},
    op_traits{op::cbrt, "cbrt", 1, domain::floats, typing::same, 40},
    op_traits{op::hypot, "hypot", 2, domain::floats, typing::same, 30},
    op_traits{op::pow, "pow", 2, domain::numbers, typing::same, 120},
    op_traits{op::exp, "exp", 1, domain::floats, typing::same, 20},
    op_traits{op::exp2, "exp2", 1, domain::floats, typing::same, 20},
    op_traits{op::expm1, "expm1", 1, domain::floats, typing::same, 30},
    op_traits{op::log, "log", 1, domain::floats, typing::same, 25},
    op_traits{op::log2, "log2", 1, domain::floats, typing::same, 25},
    op_traits{op::log10, "log10", 1, domain::floats, typing::same, 25},
    op_traits{op::log1p, "log1p", 1, domain::floats, typing::same, 35},
    op_traits{op::logaddexp, "logaddexp", 2, domain::floats, typing::same, 60},
    op_traits{op::sin, "sin", 1, domain::floats, typing::same, 60},
    op_traits{op::cos, "cos", 1, domain::floats, typing::same, 60},
    op_traits{op::tan, "tan", 1, domain::floats, typing::same, 70},
    op_traits{op::asin, "asin", 1, domain::floats, typing::same, 35},
    op_traits{op::acos, "acos", 1, domain::floats, typing::same, 35},
    op_traits{op::atan, "atan", 1, domain::floats, typing::same, 35},
    op_traits{op::atan2, "atan2", 2, domain::floats, typing::same, 50},
    op_traits{op::sinh, "sinh", 1, domain::floats, typing::same, 45},
    op_traits{op::cosh, "cosh", 1, domain::floats, typing::same, 35},
    op_traits{op::tanh, "tanh", 1, domain::floats, typing::same, 45},
    op_traits{op::asinh, "asinh", 1, domain::floats, typing::same, 60},
    op_traits{op::acosh, "acosh", 1, domain::floats, typing::same, 60},
    op_traits{op::atanh, "atanh", 1, domain::floats, typing::same, 50},
    op_traits{op::erf, "erf", 1, domain::floats, typing::same, 45},
    op_traits{op::erfc, "erfc", 1, domain::floats, typing::same, 70},
    op_traits{op::half_to_float, "half_to_float", 1, domain::integers, typing::given, 6},
    op_traits{op::float_to_half, "float_to_half", 1, domain::floats, typing::given, 12},
    op_traits{op::philox, "philox", 3, domain::integers, typing::given, 50},
};

constexpr bool is_indexed_by_code() {
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (static_cast<std::size_t>(table[row].code) != row) return false;
  }
  return true;
}
static_assert(is_indexed_by_code());

}  // namespace

constinit const std::span<const op_traits> op_table = table;

bool admits(domain takes, dtype type) {
  switch (takes) {
    case domain::numbers: return type != boolean;
    case domain::floats: return is_float(type);
    case domain::integers: return is_integer(type);
    case domain::bits: return !is_float(type);
    case domain::any: break;
  }
  return true;
}

}  // namespace fusile::graph
