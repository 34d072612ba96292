#pragma once

#include "plan/grouping.hpp"
#include "plan/launch_values.hpp"

// This pass joins a reduction along rows with the later groups that need only their own row's
// results. For the softmax `exp(x - m) / s`, with `m` and `s` taken along the last axis:
//
//     before   m = max(x)                       three steps, each of which reads x from memory
//              s = sum(exp(x - m))
//              exp(x - m) / s
//     after    for each row: m, then s, then the quotients
namespace fusile::plan {

struct fused_step {
  /// The entries that it stores.
  std::vector<std::size_t> members;
  step work;
};

/// Makes later groups further stages of `groups[first]`, as far as they can be, and empties those.
/// Gives nothing if none can. `is_stored` tells which entries the steps so far store.
std::optional<fused_step> fuse_row_stages(const topological_order& order, launch_values& values,
                                          std::span<group> groups, std::size_t first,
                                          const std::vector<bool>& is_stored);

}  // namespace fusile::plan
