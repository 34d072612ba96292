#pragma once

#include <optional>
#include <span>

#include <fusile/array.hpp>

#include "graph/layout.hpp"

// An array that is put together from a few others, as one function on elements. Unlike a chain of
// updates, that takes a single pass, and fuses with its parts and with its readers.
namespace fusile::ops {

/// An array, and the coordinates of its first element in a larger one of the same rank and type.
struct block {
  array values;
  graph::per_axis corner;
};

/// The array that is made of these blocks, which have elements and do not overlap, and of the 0-d
/// `background` wherever they leave a gap. Nothing if updates suit them better.
std::optional<array> assembled(const char* call, const shape& lengths,
                               std::span<const block> blocks,
                               const std::optional<array>& background = {});

/// `x` from `start` on along an axis, followed by what lies before. Nothing if `x` is too large for
/// 32-bit positions, or has indices that are yet to be checked.
std::optional<array> rotated(const char* call, const array& x, std::size_t axis,
                             std::int64_t start);

}  // namespace fusile::ops
