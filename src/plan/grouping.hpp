#pragma once

#include "plan/iteration_space.hpp"

// This pass puts nodes that will be stored into one step if they have one iteration space and
// neither has to wait for the other. For `(x - mean(x, {0})) / stddev(x, {0})`:
//
//     before   mean, stddev, quotient          three passes over x
//     after    {mean, stddev}, {quotient}      two
namespace fusile::plan {

/// The entries that one step, or one stage of a step, stores.
struct group {
  iteration_space space;
  /// In topological order, so status words come last.
  std::vector<std::size_t> members;
};

/// The groups, in an order in which they can run. A member may depend on an earlier member, but
/// only element by element.
std::vector<group> make_groups(const topological_order& order);

}  // namespace fusile::plan
