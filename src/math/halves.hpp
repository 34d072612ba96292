#pragma once

#include "graph/function.hpp"

namespace fusile::math {

/// `original` with each value of `half`, which is f16 or bf16, held as its u16 bits and computed
/// on in f32.
graph::function without_halves(const graph::function& original, dtype half);

}  // namespace fusile::math
