#include <fusile/creation.hpp>
#include <fusile/reductions.hpp>
#include <fusile/type_limits.hpp>

#include "base/fail.hpp"
#include "ops/complex.hpp"
#include "ops/reducers.hpp"

// Comparing floats with a tolerance, and replacing those that are not finite.
namespace fusile::core {
namespace {

array are_close(const char* call, const operand& a, const operand& b, double rtol, double atol,
                bool equal_nan) {
  if (!(rtol >= 0) || !(atol >= 0))
    fail("{}: the tolerances, {} and {}, must be 0 or more", call, rtol, atol);
  const dtype common = ops::common_type(call, a, b);
  const dtype type = is_float(component_type(common)) ? ops::accumulator_for(common) : f64;
  const array* first = (a.if_array() != nullptr ? a : b).if_array();
  const device home = first != nullptr ? first->device() : default_device();
  const array x = ops::as_array(call, a, type, home);
  const array y = ops::as_array(call, b, type, home);
  const array gap = abs(ops::apply(call, graph::op::subtract, {{x, type}, {y, type}}));
  const array is_near = x == y || (gap <= atol + rtol * abs(y) && isfinite(y));
  return equal_nan ? is_near || (isnan(x) && isnan(y)) : is_near;
}

}  // namespace

array isclose(const operand& a, const operand& b, double rtol, double atol, bool equal_nan) {
  return are_close("isclose", a, b, rtol, atol, equal_nan);
}

bool allclose(const operand& a, const operand& b, double rtol, double atol, bool equal_nan) {
  return all(are_close("allclose", a, b, rtol, atol, equal_nan)).item<bool>();
}

array nan_to_num(const array& x, double nan, std::optional<double> positive_infinity,
                 std::optional<double> negative_infinity) {
  if (is_complex(x.dtype())) {
    return ops::by_parts(x, [&](const array& part) {
      return nan_to_num(part, nan, positive_infinity, negative_infinity);
    });
  }
  if (!is_float(x.dtype())) return x;
  const double largest = finfo(x.dtype()).max;
  const array at_ends =
      where(x > 0, full({}, positive_infinity.value_or(largest), x.dtype(), x.device()),
            negative_infinity.value_or(-largest));
  return where(isfinite(x), x, where(isnan(x), nan, at_ends));
}

}  // namespace fusile::core
