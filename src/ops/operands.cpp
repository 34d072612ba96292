#include "ops/operands.hpp"

#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"

namespace fusile::ops {
namespace {

dtype type_beside_number(dtype array_type, dtype number_type) {
  if (array_type == boolean) return number_type;
  if (is_integer(array_type))
    return is_float(component_type(number_type)) ? number_type : array_type;
  return is_complex(number_type) ? result_type(array_type, c64) : array_type;
}

/// Whether `code` gives the same for a number past a float type's range as for an infinity, once
/// its result is rounded. Arithmetic does not: 1e-30F times 1e40 is finite.
bool tolerates_overflow(graph::op code) {
  using enum graph::op;
  return code == select || code == minimum || code == maximum || code == copysign ||
         code == nextafter;
}

}  // namespace

dtype common_type(const char* call, const operand& a, const operand& b) {
  const dtype left = a.dtype();
  const dtype right = b.dtype();
  if (a.if_array() != nullptr && b.if_array() == nullptr) return type_beside_number(left, right);
  if (a.if_array() == nullptr && b.if_array() != nullptr) return type_beside_number(right, left);
  try {
    return result_type(left, right);
  } catch (const error& problem) {
    fail("{}: {}", call, problem.what());
  }
}

dtype real_type(dtype type) { return is_float(type) ? type : result_type(type, f32); }

array apply(const char* call, graph::op code, std::initializer_list<typed_operand> operands) {
  const graph::op_traits& row = graph::traits(code);
  const dtype type = std::prev(operands.end())->type;
  if (!is_complex(type) && !admits(row.takes, type)) {
    fail("{}: not defined for {}; convert with astype first", call, type);
  }

  std::optional<device> where;
  shape lengths;
  for (const typed_operand& next : operands) {
    const array* values = next.given.if_array();
    if (values == nullptr) continue;
    if (where) check_same_device(call, *where, values->device());
    lengths = where ? broadcast_shapes(call, lengths, values->shape()) : values->shape();
    where = values->device();
  }
  if (!where) where = default_device();
  if (is_complex(type)) return apply_to_complex(call, code, operands, *where);

  std::vector<graph::view> inputs;
  inputs.reserve(operands.size());
  for (const auto& [given, wanted] : operands) {
    if (const scalar* number = given.if_scalar()) {
      const bool may_overflow = is_float(wanted) && tolerates_overflow(code);
      inputs.push_back(constant_view(
          may_overflow ? number->astype(wanted) : fitted(call, *number, wanted), lengths));
    } else {
      const array typed = as_array(call, given, wanted, *where);
      inputs.push_back(broadcast_view(call, typed.state().values, lengths));
    }
  }
  return add_array(call, *where, graph::elementwise{code}, lengths,
                   row.gives == graph::typing::boolean ? boolean : type, std::move(inputs));
}

}  // namespace fusile::ops
