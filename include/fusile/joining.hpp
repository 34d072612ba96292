#pragma once

#include <optional>
#include <vector>

#include <fusile/array.hpp>

// Arrays made of other arrays' elements. A negative axis counts from the end.
namespace fusile::core {

/// Joins arrays end to end along `axis`, in their promoted type. The other lengths must agree.
array concat(const std::vector<array>& pieces, int axis = 0);

/// Joins arrays of one shape along a new axis, which becomes `axis` of the result.
array stack(const std::vector<array>& pieces, int axis = 0);

/// All of `x`, `copies[i]` times along axis `i`. The shorter of the two shapes gets leading ones.
/// Fuses into its readers.
array tile(const array& x, const shape& copies);

/// Each slice along `axis`, `copies` times in a row. With no axis, each element, in a 1-d result.
/// Fuses into its readers.
array repeat(const array& x, detail::integer copies);
array repeat(const array& x, detail::integer copies, int axis);

/// The same with an integer count for each, or one for all. Waits, to learn the result's length.
array repeat(const array& x, const array& counts, std::optional<int> axis = {});

/// Moves the elements `shift` places towards the end of `axis`, wrapping round. With no axis, they
/// move in row-major order and the shape is kept. Fuses into its readers.
array roll(const array& x, detail::integer shift);
array roll(const array& x, detail::integer shift, int axis);
array roll(const array& x, const std::vector<std::int64_t>& shifts, const axes& along);

}  // namespace fusile::core
