#pragma once

#include "plan/launch_values.hpp"

// Stencils and unrolled reductions read one buffer through many sources. This pass notes which of
// them move alike, so that a kernel works out their address once, and which lie next to each other,
// so that it loads each element once and several at a time. For `x[i] + x[i + 1] + x[i + 2]`, and a
// thread that takes four results:
//
//     before   twelve loads from three addresses
//     after    the six elements from x[i] on, in two loads
namespace fusile::plan {

/// Fills in `source::neighbours`. The schedule then serves only launches that have the same runs.
void relate_neighbours(step& planned, launch_values& values);

}  // namespace fusile::plan
