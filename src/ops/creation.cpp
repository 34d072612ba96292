#include <algorithm>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>

#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/nodes.hpp"

namespace fusile::detail {

array fill(const char* call, const shape& lengths, const operand& value, const placement& options) {
  ops::check_shape(call, lengths);
  if (value.if_array() != nullptr)
    fail("{}: the value is an array, not a number; use broadcast_to", call);
  const dtype type = options.type.value_or(value.dtype());
  const auto* both = value.if_complex_number();
  if (is_complex(type) || both != nullptr) {
    const auto part = [&](scalar number) {
      return fill(call, lengths, number,
                  placement(component_type(is_complex(type) ? type : value.dtype()),
                            options.chosen_device()));
    };
    const auto [real, imaginary] =
        both != nullptr ? *both : std::pair(*value.if_scalar(), scalar(0));
    return ops::converted(call, make_complex(part(real), part(imaginary)), type);
  }
  const scalar typed = ops::fitted(call, *value.if_scalar(), type);
  return ops::add_array(call, options.chosen_device(), graph::constant{typed}, lengths,
                        typed.type());
}

array eye(std::int64_t rows, std::int64_t columns, std::int64_t diagonal,
          const placement& options) {
  ops::check_shape("eye", {rows, columns});
  // Element (i, j) of this view is rows + j - i.
  graph::layout diagonals{.offset = rows};
  diagonals.push_back(rows, -1);
  diagonals.push_back(columns, 1);
  const array numbered = ops::with_layout(
      ops::add_array("eye", options.chosen_device(), graph::counter{}, rows + columns, i64),
      diagonals);
  return ops::converted("eye", numbered == rows + std::clamp(diagonal, -rows, columns),
                        options.type.value_or(f32));
}

}  // namespace fusile::detail
