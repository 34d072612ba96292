#pragma once

#include <optional>

#include "algorithms/writing.hpp"

// Totals of segments: the rows of an array from each of some ascending integer `bounds` up to the
// next. An empty segment's total means nothing, and so does one whose bounds are out of order or
// range.
namespace fusile::algorithms {

/// A row of each of the fold's results for each segment of `x`. With `order`, which is 1-d, the
/// segments are those of `take(x, order, 0)`.
columns segment_totals(const char* call, const array& x, const array& bounds,
                       const graph::reducer& fold, const std::optional<array>& order = {});

/// Whether each segment has rows, as a view that broadcasts along all axes but the first of `rank`.
array is_filled(const array& bounds, std::size_t rank);

}  // namespace fusile::algorithms
