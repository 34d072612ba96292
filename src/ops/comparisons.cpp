#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>

#include "graph/arithmetic.hpp"
#include "ops/checks.hpp"
#include "ops/composer.hpp"
#include "ops/exact.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"
#include "ops/reducers.hpp"

// A comparison never rounds an integer, nor wraps a negative number.
namespace fusile::core {
namespace {

using graph::op;
using graph::value;

bool is_equality(op code) { return code == op::equal || code == op::not_equal; }

array in_common_type(const char* call, op code, const operand& a, const operand& b) {
  const dtype common = ops::common_type(call, a, b);
  const dtype type = common == boolean && !is_equality(code) ? u8 : common;
  return ops::apply(call, code, {{a, type}, {b, type}});
}

array without_common_type(const char* call, op code, const array& a, const array& b) {
  ops::composer f;
  const value left = f.code().argument(a.dtype());
  const value right = f.code().argument(b.dtype());
  const auto test = [&] {
    if (code == op::less) return ops::is_less(left, right);
    if (code == op::less_equal) return ops::is_less_or_equal(left, right);
    return code == op::equal ? ops::is_equal(left, right) : !ops::is_equal(left, right);
  };
  return ops::map(call, f.finish({test()}), {a, b}).front();
}

/// A float takes the type of the floats beside it, so that `x == 0.1` finds 0.1F, unless it would
/// become an infinity or a zero there.
bool is_meant_as(dtype type, scalar number) {
  if (!is_float(type) || !is_float(number.type())) return false;
  const scalar rounded = number.astype(type);
  return ops::is_in_range(number, rounded) &&
         (rounded.as<double>() != 0 || number.as<double>() == 0);
}

/// Puts in place of `number` the value of the array's own type that gives the same answers.
array with_number(const char* call, op code, const array& x, scalar number, bool is_number_first) {
  const dtype type = x.dtype();
  if (type != boolean && number.type() != type && !is_meant_as(type, number)) {
    const ops::exact_number wanted = ops::exact(number);
    const bool rounds_up = (code == op::less) != is_number_first;
    const auto bound = rounds_up ? ops::rounded_up(wanted, type) : ops::rounded_down(wanted, type);
    if (!bound || (is_equality(code) && ops::exact(*bound) != wanted)) {
      const bool holds = code == op::not_equal || (code == op::less && !extended::isnan(wanted));
      // The answer is the same everywhere, but still depends on `x` and its checks.
      const array never = in_common_type(call, op::less, x, ops::lowest(type));
      return holds ? logical_not(never) : never;
    }
    number = *bound;
  }
  return is_number_first ? in_common_type(call, code, number, x)
                         : in_common_type(call, code, x, number);
}

array compared(const char* call, op code, const operand& a, const operand& b) {
  if (is_complex(a.dtype()) || is_complex(b.dtype())) return in_common_type(call, code, a, b);
  const array* left = a.if_array();
  const array* right = b.if_array();
  if (left != nullptr && right != nullptr) {
    return ops::lack_common_type(left->dtype(), right->dtype())
               ? without_common_type(call, code, *left, *right)
               : in_common_type(call, code, a, b);
  }
  if (right != nullptr) {
    return with_number(call, code, *right, *a.if_scalar(), /*is_number_first=*/true);
  }
  if (left != nullptr) {
    return with_number(call, code, *left, *b.if_scalar(), /*is_number_first=*/false);
  }
  return compared(call, code, full({}, *a.if_scalar()), full({}, *b.if_scalar()));
}

/// `compared` of `b` and `a`, whose errors give the shapes in the user's order.
array swapped(const char* call, op code, const operand& a, const operand& b) {
  if (a.if_array() != nullptr && b.if_array() != nullptr) {
    ops::broadcast_shapes(call, a.if_array()->shape(), b.if_array()->shape());
  }
  return compared(call, code, b, a);
}

}  // namespace

array equal(const operand& a, const operand& b) { return compared("equal", op::equal, a, b); }
array not_equal(const operand& a, const operand& b) {
  return compared("not_equal", op::not_equal, a, b);
}
array less(const operand& a, const operand& b) { return compared("less", op::less, a, b); }
array less_equal(const operand& a, const operand& b) {
  return compared("less_equal", op::less_equal, a, b);
}
array greater(const operand& a, const operand& b) { return swapped("greater", op::less, a, b); }
array greater_equal(const operand& a, const operand& b) {
  return swapped("greater_equal", op::less_equal, a, b);
}

}  // namespace fusile::core
