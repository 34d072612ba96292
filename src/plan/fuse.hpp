#pragma once

#include "plan/grouping.hpp"
#include "plan/launch_values.hpp"

// This pass turns a group into a step, by inlining all that its members need, down to the nodes
// that have buffers. For `sum(a * x + y)`:
//
//     before   reduction(add(multiply(constant, x), y))
//     after    sources   x and y, each with stride 1
//              element   input 0 * scalar 0 + input 1
//              kind      fold by add, from 0
namespace fusile::plan {

/// The step that stores the members of one group or, as `row_stages`, of several. For an update it
/// is the step that writes the region.
step fuse(const topological_order& order, launch_values& values, std::span<const group> stages);

/// Copies between two accesses over `lengths`.
step copy_step(const shape& lengths, const buffer_ref& from, const access& read,
               const buffer_ref& to, const access& written);

}  // namespace fusile::plan
