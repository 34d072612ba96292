#pragma once

#include "plan/step.hpp"

// This pass orders a step's axes as its memory lies, and merges those that every access walks as
// one, so that kernels have little index arithmetic to do. For `a + b`, with `b` broadcast:
//
//     before   lengths (2, 3, 4)   a by (12, 4, 1)   b by (0, 0, 1)
//     after    lengths (6, 4)      a by (4, 1)       b by (0, 1)
//
// The axes of an ordered fold are only parted into the kept and the folded ones, since whether two
// can merge depends on what was fused.
namespace fusile::plan {

/// Arranges the axes as `step::lengths` and `fold` promise. `folded` names those that a fold runs
/// along.
void arrange_axes(step& planned, graph::axis_set folded);

/// A step with folds, with its axes merged but not reordered. That keeps the order of its elements.
step with_merged_axes(step planned);

}  // namespace fusile::plan
