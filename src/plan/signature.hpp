#pragma once

#include "plan/topological_order.hpp"

namespace fusile::plan {

/// Replaces `words` with all that the planner reads of a graph. That leaves out its data, its
/// `node_values` and the offsets of its slices.
void write_signature(const topological_order& order, std::vector<std::uint64_t>& words);

}  // namespace fusile::plan
