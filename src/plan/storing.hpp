#pragma once

#include "plan/topological_order.hpp"

// A value that is not stored is computed again inside each kernel that reads it. This pass stores
// those for which that would cost more than the memory traffic. With `y = exp(x)`:
//
//     before   y[i + 1] - y[i]        one step, with two copies of exp
//     after    y = exp(x)             a step of its own
//              y[i + 1] - y[i]        reads y from memory
namespace fusile::plan {

/// Sets `will_store` for the nodes that are dearer to recompute than to store.
void choose_stored(topological_order& order);

/// Sets it for a node about half way through the fused work of `top`, whose kernel is too large.
/// An unrolled reduction in that work is taken first. Throws if there is none.
void store_half_of(topological_order& order, std::size_t top);

}  // namespace fusile::plan
