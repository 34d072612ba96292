#include <algorithm>

#include <fusile/indexing.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/writing.hpp"
#include "base/fail.hpp"
#include "ops/bounds.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"

namespace fusile::core {
namespace {

using namespace algorithms;

array positions_along(const char* call, const array& x, const array& indices, std::size_t axis) {
  // With nothing to read, the positions would count as unused, and so go unchecked.
  return ops::checked_positions(
      call, indices, {x.shape()[axis], ops::negative_indices::from_end},
      x.size() == 0 ? ops::check_scope::all_elements : ops::check_scope::used_elements);
}

array flat_nonzero(const char* call, const array& x) {
  const array positions = counting(call, x.shape(), x.device());
  return ops::compact(call, {.payload = {positions}}, ops::converted(call, x, boolean)).front();
}

}  // namespace

array take(const array& x, const array& indices, std::optional<int> axis) {
  if (!axis) return take(flattened(x), indices, 0);
  const std::size_t along = ops::resolve_axis("take", *axis, x.shape());
  if (x.ndim() - 1 + indices.ndim() > max_rank) {
    fail("take: indices of shape {} into shape {} would give more than {} axes", indices.shape(),
         x.shape(), max_rank);
  }
  const array positions = positions_along("take", x, flattened(indices), along);
  return gather_along("take", x, lay_along(positions, along, x.ndim()), along)
      .reshape(replace_axes(x.shape(), along, along + 1, indices.shape()));
}

array take_along_axis(const array& x, const array& indices, int axis) {
  const char* call = "take_along_axis";
  const std::size_t along = ops::resolve_axis(call, axis, x.shape());
  bool is_fit = indices.ndim() == x.ndim();
  for (std::size_t other = 0; is_fit && other < x.ndim(); ++other) {
    const std::int64_t own = x.shape()[other];
    const std::int64_t asked = indices.shape()[other];
    is_fit = other == along || own == asked || own == 1 || asked == 1;
  }
  if (!is_fit) {
    fail(
        "{}: indices of shape {} do not fit shape {}: the ranks must be equal, and all axes but "
        "{} must broadcast",
        call, indices.shape(), x.shape(), along);
  }
  return gather_along(call, x, positions_along(call, x, indices, along), along);
}

array filter(const array& x, const array& mask) {
  const shape lengths = x.shape();
  const shape leading = mask.shape();
  if (std::ranges::mismatch(leading, lengths).in1 != leading.end()) {
    fail(
        "filter: a mask of shape {} does not fit shape {}: it must have that shape, or its "
        "leading axes",
        leading, lengths);
  }
  if (leading == lengths) {
    return ops::from_parts(ops::compact("filter", {.payload = ops::parts_of(x)},
                                        ops::converted("filter", mask, boolean)));
  }
  const array rows = x.reshape(replace_axes(lengths, 0, leading.size(), mask.size()));
  return take_rows("filter", rows, flat_nonzero("filter", mask));
}

std::vector<array> nonzero(const array& x) {
  if (x.ndim() == 0) fail("nonzero: a 0-d array has no coordinates; reshape it to (1)");
  const array positions = flat_nonzero("nonzero", x);
  if (x.ndim() == 1) return {positions};
  const columns found = map_columns("nonzero", {positions}, [&](composer& f, const values& given) {
    values coordinates(x.ndim());
    value rest = cast(u64, given[0]);
    for (std::size_t axis = x.ndim() - 1; axis > 0; --axis) {
      const value length = cast(u64, f.parameter(x.shape()[axis]));
      coordinates[axis] = cast(i64, rest - rest / length * length);
      rest = rest / length;
    }
    coordinates[0] = cast(i64, rest);
    return coordinates;
  });
  return {found.begin(), found.end()};
}

}  // namespace fusile::core
