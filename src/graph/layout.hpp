#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include <fusile/shape.hpp>

namespace fusile::graph {

using detail::per_axis;

/// An affine map from coordinates to a position among an array's row-major elements:
/// `offset + sum(coordinate[axis] * strides[axis])`. Strides are signed, and zero where an axis is
/// broadcast or has length one.
struct layout {
  shape lengths;
  per_axis strides = per_axis(lengths.size());
  std::int64_t offset = 0;

  static layout row_major(const shape& lengths);

  std::size_t rank() const { return lengths.size(); }
  void push_back(std::int64_t length, std::int64_t stride);

  /// Row-major with no gaps, from any offset.
  bool is_contiguous() const;

  /// Whether it visits exactly the elements of an array of `elements`, in their order.
  bool is_identity(std::int64_t elements) const;

  /// The least and the greatest position, if there are any elements.
  std::pair<std::int64_t, std::int64_t> bounds() const;

  /// Whether it reaches from the first to the last of `elements`, which leaves its offset no
  /// choice.
  bool covers(std::int64_t elements) const {
    return bounds() == std::pair(std::int64_t{0}, elements - 1);
  }
  /// Whether several coordinates share a position.
  bool is_broadcast() const;

  /// The same sequence of positions with the fewest axes.
  layout merged() const;

  /// The same sequence of positions under other lengths, if strides can express it.
  std::optional<layout> reshaped(const shape& target) const;

  friend bool operator==(const layout&, const layout&) = default;
};

static_assert(sizeof(layout) == 88, "every array handle and every edge of the graph holds one");

/// `inner` applied to the row-major positions that `outer` gives, if the result is affine.
std::optional<layout> compose(const layout& outer, const layout& inner);

}  // namespace fusile::graph
