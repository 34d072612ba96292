#pragma once

#include <optional>

#include <fusile/array.hpp>

// Running totals along an axis, which only a 1-d array may leave out. They are lazy, and
// element-wise work that feeds one joins its kernel.
namespace fusile::core {

/// Typed as `sum`, unless `type` is given. f16 accumulates in f32. With `include_initial`, the axis
/// starts with an extra 0.
array cumulative_sum(const array& x, std::optional<int> axis = {}, std::optional<dtype> type = {},
                     bool include_initial = false);

/// As `cumulative_sum`, with 1 as the initial value.
array cumulative_prod(const array& x, std::optional<int> axis = {}, std::optional<dtype> type = {},
                      bool include_initial = false);

/// The greatest or the least element so far, and NaN from the first NaN on.
array cumulative_max(const array& x, std::optional<int> axis = {});
array cumulative_min(const array& x, std::optional<int> axis = {});

/// The differences of neighbours, taken `order` times; for booleans, whether they differ. The
/// arrays to prepend and append first are joined as by `concat`, and a 0-d one is broadcast. It
/// fuses.
array diff(const array& x, int axis = -1, int order = 1, const std::optional<array>& prepend = {},
           const std::optional<array>& append = {});

}  // namespace fusile::core
