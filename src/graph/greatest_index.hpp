#pragma once

#include <span>

#include "graph/function.hpp"

namespace fusile::graph {

/// The positions in a function of a value, and of the u64 index by which it was looked up.
struct lookup {
  std::uint32_t value;
  std::uint32_t index;
};

/// A function of the same arguments, parameters and tables, which gives the greatest index among
/// the `lookups` that the results of `code` depend on, or 0. It computes no more than that takes.
///
/// The results do not depend on the side of a `select`, or of a boolean `and` or `or`, that the
/// condition passes over, unless the condition itself depends on a lookup.
function greatest_index(const function& code, std::span<const lookup> lookups);

}  // namespace fusile::graph
