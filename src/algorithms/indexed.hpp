#pragma once

#include <string>

#include <fusile/detail/range.hpp>

#include "algorithms/vector_buffer.hpp"

// Reading and writing a vector at positions that are on the device.
namespace fusile::algorithms {

/// The positions of a selection with indices, found to be in range.
struct valid_positions {
  /// i64. Those of elements that the mask leaves out are -1.
  array values;

  /// The least position, and the number from there up to and with the greatest. 0 if there is none.
  std::int64_t first;
  std::int64_t span;
};

/// Waits, and throws if a selected element lies outside a vector of `length`.
valid_positions wait_for_positions(const detail::selection& part, std::int64_t length);

/// The selected elements of `whole`. Checks the indices as `part` asks.
detail::columns gather(const detail::selection& part, const detail::columns& whole);

/// Like `gather`, for a selection without indices that passes an end of `whole`. If an element from
/// out there is used, the algorithm throws `problem`.
detail::columns gather_past_ends(const detail::selection& part, const detail::columns& whole,
                                 std::string problem);

/// Writes `values` at `positions`. Where several meet, the last wins.
void scatter(const char* call, vector_buffer& target, const valid_positions& positions,
             const detail::columns& values);

}  // namespace fusile::algorithms
