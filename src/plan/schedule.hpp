#pragma once

#include <span>
#include <vector>

#include "plan/step.hpp"
#include "plan/survey.hpp"

namespace fusile::plan {

struct schedule {
  /// In order. A step's targets list each node's outputs together, and complete that node.
  std::vector<step> steps;

  /// The nodes that are computed but not stored. Running the steps may destroy them.
  std::vector<graph::node*> fused;
};

/// The steps that store `roots`. The caller holds the device's lock from here until they have run,
/// and lets go of each step once it has.
schedule make_schedule(std::span<const graph::node_ptr> roots);

/// The same from a survey, in which it marks more nodes to be stored.
schedule make_schedule(survey& nodes);

}  // namespace fusile::plan
