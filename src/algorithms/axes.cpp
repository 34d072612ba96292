#include "algorithms/axes.hpp"

#include <fusile/views.hpp>

#include "algorithms/writing.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"

namespace fusile::algorithms {

array slice_axis(const array& x, std::size_t axis, const range& part) {
  std::vector<subscript> parts(axis, range());
  parts.emplace_back(part);
  return x.slice(parts);
}

array lay_along(const array& x, std::size_t axis, std::size_t rank) {
  shape lengths = std::vector(rank, 1);
  lengths[axis] = x.size();
  return x.reshape(lengths);
}

shape replace_axes(const shape& lengths, std::size_t first, std::size_t last, const shape& others) {
  std::vector<std::int64_t> all(lengths.begin(), lengths.begin() + first);
  all.insert(all.end(), others.begin(), others.end());
  all.insert(all.end(), lengths.begin() + last, lengths.end());
  return all;
}

void check_one_axis(const char* call, const char* name, const array& x) {
  if (x.ndim() != 1)
    fail("{}: {} must be 1-d, not of shape {}; use reshape", call, name, x.shape());
}

array line_starts(const char* call, const array& x, std::size_t axis) {
  const graph::view& part = x.state().values;
  graph::layout lines = part.map;
  lines.lengths[axis] = 1;
  lines.strides[axis] = 0;
  return ops::with_layout(counting(call, part.source_elements(), x.device()), lines);
}

value read_along(composer& f, const array& x, std::size_t axis, value start, value steps) {
  if (x.size() == 0) return f.code().literal({x.dtype(), 0});
  const graph::view& part = x.state().values;
  if (part.map.strides[axis] != 1) steps = steps * f.parameter(part.map.strides[axis]);
  const bool starts_at_zero = x.ndim() == 1 && part.slice_id == 0 && part.map.offset == 0;
  return f.code().read(x.dtype(), f.table_number(x), starts_at_zero ? steps : start + steps);
}

array gather_along(const char* call, const array& x, const array& positions, std::size_t axis,
                   reach known) {
  if (is_complex(x.dtype())) {
    return ops::by_parts(
        x, [&](const array& part) { return gather_along(call, part, positions, axis, known); });
  }
  ops::check_same_device(call, x.device(), positions.device());
  const auto read = [&](composer& f, const values& given) -> values {
    value steps = given[1];
    if (known != reach::within) steps = emit(op::minimum, steps, f.parameter(x.shape()[axis] - 1));
    return {read_along(f, x, axis, given[0], steps)};
  };
  return map_columns(call, {line_starts(call, x, axis), positions}, read).front();
}

}  // namespace fusile::algorithms
