#include <algorithm>

#include <fusile/creation.hpp>
#include <fusile/indexing.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/row_updates.hpp"
#include "base/fail.hpp"
#include "ops/bounds.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"

// Reading and writing an array through a mask or through indices.
namespace fusile::core {
namespace {

using namespace algorithms;

constexpr const char* call = "set";

array spread(const array& values, const shape& lengths) {
  return ops::to_array(ops::broadcast_view(call, values.state().values, lengths), values.device());
}

array with_rows(const array& x, const array& indices, const array& values) {
  const std::int64_t length = x.shape()[ops::resolve_axis(call, 0, x.shape())];
  const array rows =
      ops::checked_positions(call, flattened(indices), {length, ops::negative_indices::from_end});
  const array items = spread(values, replace_axes(x.shape(), 0, 1, indices.shape()));
  const bool may_clash = values.ndim() >= x.ndim();
  return assign_rows(call, x, rows, items.reshape(replace_axes(x.shape(), 0, 1, rows.size())),
                     may_clash);
}

array with_marked(const array& x, const array& mask, const array& values) {
  const shape lengths = x.shape();
  const shape leading = mask.shape();
  if (std::ranges::mismatch(leading, lengths).in1 != leading.end()) {
    fail(
        "{}: a mask of shape {} does not fit shape {}: it must have that shape, or its leading "
        "axes",
        call, leading, lengths);
  }
  const array rows = x.reshape(replace_axes(lengths, 0, leading.size(), mask.size()));
  if (values.ndim() < rows.ndim() || values.shape()[0] == 1) {
    const array marks = mask.reshape(
        replace_axes(lengths, leading.size(), lengths.size(), std::vector(rows.ndim() - 1, 1)));
    const array one_row = spread(values, replace_axes(rows.shape(), 0, 1, 1));
    return where(marks, one_row[0], x);
  }
  const array marked = nonzero(flattened(mask)).front();
  if (values.shape()[0] != marked.size() || values.ndim() > rows.ndim()) {
    fail(
        "{}: the mask chooses {} places, and the values have shape {}; to take them from the same "
        "places, write a = where(mask, values, a)",
        call, marked.size(), values.shape());
  }
  const array items = spread(values, replace_axes(rows.shape(), 0, 1, marked.size()));
  return assign_rows(call, rows, marked, items, /*may_clash=*/false).reshape(lengths);
}

}  // namespace

array array::operator[](const array& chosen) const {
  return chosen.dtype() == boolean ? filter(*this, chosen) : take(*this, chosen, 0);
}

array array::with_chosen(const array& chosen, const operand& values) const {
  ops::check_same_device(call, device(), chosen.device());
  const array typed = ops::as_array(call, values, dtype(), device());
  const auto written = [&](const array& x, const array& given) {
    return chosen.dtype() == boolean ? with_marked(x, chosen, given) : with_rows(x, chosen, given);
  };
  return is_complex(dtype()) ? ops::by_parts(*this, typed, written) : written(*this, typed);
}

}  // namespace fusile::core
