#pragma once

#include "gpu/numbers.hpp"

namespace fusile::gpu {

/// The arithmetic that the kernel of a routine on panels, or of the sparse product, calls.
std::vector<formula> formulas_for(graph::routine name);

}  // namespace fusile::gpu
