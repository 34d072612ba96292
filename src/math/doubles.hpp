#pragma once

#include "graph/function.hpp"

namespace fusile::math {

/// `original`, which has only primitives, with each f64 held as its u64 bits and computed in
/// integers. An `atomic_add` of f64 is refused, as it must be a loop around `compare_exchange`.
graph::function without_doubles(const graph::function& original);

}  // namespace fusile::math
