#include <fusile/elementwise.hpp>

#include "base/fail.hpp"
#include "ops/operands.hpp"

namespace fusile::core {
namespace {

using graph::op;
using ops::apply;
using ops::common_type;

array unary(const char* call, op code, const array& x) {
  return apply(call, code, {{x, x.dtype()}});
}

array binary_in(dtype type, const char* call, op code, const operand& a, const operand& b) {
  return apply(call, code, {{a, type}, {b, type}});
}

array binary(const char* call, op code, const operand& a, const operand& b) {
  return binary_in(common_type(call, a, b), call, code, a, b);
}

/// For an operation that is `on_booleans` for them.
array binary(const char* call, op code, op on_booleans, const operand& a, const operand& b) {
  const dtype type = common_type(call, a, b);
  return binary_in(type, call, type == boolean ? on_booleans : code, a, b);
}

array real_unary(const char* call, op code, const array& x) {
  return apply(call, code, {{x, ops::real_type(x.dtype())}});
}

array real_binary(const char* call, op code, const operand& a, const operand& b) {
  return binary_in(ops::real_type(common_type(call, a, b)), call, code, a, b);
}

array rounded(const char* call, op code, const array& x) {
  return is_float(component_type(x.dtype())) ? unary(call, code, x) : x;
}

/// Every integer is a finite f32 of the same sign.
array classified(const char* call, op code, const array& x) {
  return apply(call, code, {{x, is_float(component_type(x.dtype())) ? x.dtype() : f32}});
}

array& assign(std::string_view symbol, array& target, array result) {
  if (result.shape() != target.shape() || result.dtype() != target.dtype()) {
    fail("operator{0}=: the result, {1} {2}, cannot replace {3} {4}; write a = a {0} b instead",
         symbol, result.dtype(), result.shape(), target.dtype(), target.shape());
  }
  return target = std::move(result);
}

}  // namespace

array astype(const array& x, dtype type) { return x.astype(type); }

array where(const operand& condition, const operand& if_true, const operand& if_false) {
  const dtype type = common_type("where", if_true, if_false);
  return apply("where", op::select, {{condition, boolean}, {if_true, type}, {if_false, type}});
}

array add(const operand& a, const operand& b) { return binary("add", op::add, a, b); }
array subtract(const operand& a, const operand& b) {
  return binary("subtract", op::subtract, a, b);
}
array multiply(const operand& a, const operand& b) {
  return binary("multiply", op::multiply, op::bit_and, a, b);
}
array divide(const operand& a, const operand& b) { return binary("divide", op::divide, a, b); }
array floor_divide(const operand& a, const operand& b) {
  return binary("floor_divide", op::floor_divide, a, b);
}
array remainder(const operand& a, const operand& b) {
  return binary("remainder", op::floor_mod, a, b);
}
array fmod(const operand& a, const operand& b) { return binary("fmod", op::fmod, a, b); }
array pow(const operand& base, const operand& exponent) {
  return binary("pow", op::pow, base, exponent);
}
array maximum(const operand& a, const operand& b) {
  return binary("maximum", op::maximum, op::bit_or, a, b);
}
array minimum(const operand& a, const operand& b) {
  return binary("minimum", op::minimum, op::bit_and, a, b);
}

array fmax(const operand& a, const operand& b) {
  return is_float(common_type("fmax", a, b)) ? binary("fmax", op::fmax, a, b)
                                             : binary("fmax", op::maximum, op::bit_or, a, b);
}

array fmin(const operand& a, const operand& b) {
  return is_float(common_type("fmin", a, b)) ? binary("fmin", op::fmin, a, b)
                                             : binary("fmin", op::minimum, op::bit_and, a, b);
}

array clip(const array& x, const std::optional<operand>& low, const std::optional<operand>& high) {
  const array raised = low ? binary("clip", op::maximum, op::bit_or, x, *low) : x;
  return high ? binary("clip", op::minimum, op::bit_and, raised, *high) : raised;
}

array negative(const array& x) { return unary("negative", op::negate, x); }
array abs(const array& x) { return unary("abs", op::abs, x); }
array sign(const array& x) { return unary("sign", op::sign, x); }
array square(const array& x) { return binary("square", op::multiply, op::bit_and, x, x); }
array reciprocal(const array& x) { return real_binary("reciprocal", op::divide, 1, x); }
array positive(const array& x) { return x; }

array floor(const array& x) { return rounded("floor", op::floor, x); }
array ceil(const array& x) { return rounded("ceil", op::ceil, x); }
array trunc(const array& x) { return rounded("trunc", op::trunc, x); }
array round(const array& x) { return rounded("round", op::round_even, x); }

#define FUSILE_DEFINE_1(name) \
  array name(const array& x) { return real_unary(#name, op::name, x); }
#define FUSILE_DEFINE_2(name) \
  array name(const operand& a, const operand& b) { return real_binary(#name, op::name, a, b); }
#define FUSILE_MATH_FUNCTION(name, arity, ...) FUSILE_DEFINE_##arity(name)
#include <fusile/detail/operations.inc>

array isfinite(const array& x) { return classified("isfinite", op::isfinite, x); }
array isinf(const array& x) { return classified("isinf", op::isinf, x); }
array isnan(const array& x) { return classified("isnan", op::isnan, x); }
array signbit(const array& x) { return classified("signbit", op::signbit, x); }

array logical_and(const operand& a, const operand& b) {
  return binary_in(boolean, "logical_and", op::bit_and, a, b);
}
array logical_or(const operand& a, const operand& b) {
  return binary_in(boolean, "logical_or", op::bit_or, a, b);
}
array logical_xor(const operand& a, const operand& b) {
  return binary_in(boolean, "logical_xor", op::bit_xor, a, b);
}
array logical_not(const array& x) { return apply("logical_not", op::bit_not, {{x, boolean}}); }

array bitwise_and(const operand& a, const operand& b) {
  return binary("bitwise_and", op::bit_and, a, b);
}
array bitwise_or(const operand& a, const operand& b) {
  return binary("bitwise_or", op::bit_or, a, b);
}
array bitwise_xor(const operand& a, const operand& b) {
  return binary("bitwise_xor", op::bit_xor, a, b);
}
array bitwise_invert(const array& x) { return unary("bitwise_invert", op::bit_not, x); }

array operator%(const operand& a, const operand& b) {
  const dtype type = common_type("operator%", a, b);
  return binary_in(type, "operator%", is_float(type) ? op::floor_mod : op::fmod, a, b);
}

array& operator+=(array& a, const operand& b) { return assign("+", a, a + b); }
array& operator-=(array& a, const operand& b) { return assign("-", a, a - b); }
array& operator*=(array& a, const operand& b) { return assign("*", a, a * b); }
array& operator/=(array& a, const operand& b) { return assign("/", a, a / b); }
array& operator%=(array& a, const operand& b) { return assign("%", a, a % b); }
array& operator&=(array& a, const operand& b) { return assign("&", a, a & b); }
array& operator|=(array& a, const operand& b) { return assign("|", a, a | b); }
array& operator^=(array& a, const operand& b) { return assign("^", a, a ^ b); }
array& operator<<=(array& a, const operand& b) { return assign("<<", a, a << b); }
array& operator>>=(array& a, const operand& b) { return assign(">>", a, a >> b); }

}  // namespace fusile::core
