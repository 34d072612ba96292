#pragma once

#include <array>
#include <concepts>
#include <utility>
#include <vector>

#include <fusile/array.hpp>

// Other arrangements of an array's elements. None copies or launches anything: a kernel that reads
// a view does the index arithmetic.
namespace fusile::core {

/// See `array::reshape`.
array reshape(const array& x, const shape& lengths);

/// See `array::slice`.
array slice(const array& x, const std::vector<subscript>& part);

/// Reverses the order of all axes.
array transpose(const array& x);

/// Axis `i` of the result is axis `order[i]` of `x`.
array permute_dims(const array& x, const axes& order);

/// Moves axes to new places. The others keep their order.
array moveaxis(const array& x, const axes& sources, const axes& destinations);
array moveaxis(const array& x, int source, int destination);

/// A view for each index along `axis`, without that axis.
std::vector<array> unstack(const array& x, int axis = 0);

/// Each window of `length` elements along `axis`. That axis gets shorter, and the windows lie along
/// a new last one.
array sliding_window_view(const array& x, detail::integer length, int axis = -1);

/// The same along several axes: by default all, or the last as many as the window has.
array sliding_window_view(const array& x, std::initializer_list<detail::integer> window,
                          const axes& along = all_axes);

/// The shape that all of these broadcast to, and views of that shape.
shape broadcast_shapes(const std::vector<shape>& shapes);
std::vector<array> broadcast_arrays(const std::vector<array>& arrays);

/// With `xy`, the first two axes of a grid are swapped, so that x goes along each row.
enum class grid_indexing : bool { xy, ij };

/// For each 1-d array, its value at each point of the grid that they span.
std::vector<array> meshgrid(const std::vector<array>& lines,
                            grid_indexing order = grid_indexing::xy);

/// Repeats `x` along new leading axes and along axes of length one.
array broadcast_to(const array& x, const shape& lengths);

/// Reverses the elements along the given axes.
array flip(const array& x, const axes& along = all_axes);
array flip(const array& x, int axis);

/// Drops the given axes, which must have length one; by default, all axes of length one.
array squeeze(const array& x, const axes& dropped = all_axes);
array squeeze(const array& x, int axis);

/// Inserts an axis of length one, which becomes `axis` of the result.
array expand_dims(const array& x, int axis = 0);

/// The opposite of a view: a lazy row-major copy, unless `x` is contiguous and takes up at least an
/// eighth of its buffer.
array ascontiguousarray(const array& x);

/// See `array::copy`.
array copy(const array& x);

// These two bind to names, as in `auto [x, y] = meshgrid(columns, rows)`.

template <std::same_as<array>... Arrays>
std::array<array, sizeof...(Arrays)> broadcast_arrays(const Arrays&... arrays) {
  const shape lengths = broadcast_shapes({arrays.shape()...});
  return {broadcast_to(arrays, lengths)...};
}

template <std::same_as<array>... Arrays>
std::array<array, sizeof...(Arrays)> meshgrid(const Arrays&... lines) {
  std::vector<array> all = meshgrid(std::vector<array>{lines...});
  auto next = all.begin();
  return {(static_cast<void>(lines), std::move(*next++))...};
}

}  // namespace fusile::core

namespace fusile {

// Without this, the `copy` on iterators would hide the one on arrays.
using core::copy;

}  // namespace fusile
