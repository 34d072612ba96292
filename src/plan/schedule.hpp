#pragma once

#include "plan/launch_values.hpp"

namespace fusile::plan {

/// The steps that store a graph's roots. It holds no node, so it serves every graph with the same
/// signature.
struct schedule {
  /// An output of an entry.
  struct owner {
    std::uint32_t entry;
    std::uint32_t output;
  };

  /// In order. A step's outputs list those of each node together, and complete that node.
  std::vector<step> steps;
  launch_values values;
  /// For each buffer that is a node's output. The buffers after those are temporary, and the next
  /// step that reads or reuses one is the last to do so.
  std::vector<owner> owners;
  std::uint32_t buffer_count = 0;
  /// The entries that are computed but not stored, each with its `share_computed`.
  std::vector<std::pair<std::uint32_t, float>> fused;
};

/// Runs the planner's passes, and sets `will_store` for more of the entries.
schedule make_schedule(topological_order& order);

}  // namespace fusile::plan
