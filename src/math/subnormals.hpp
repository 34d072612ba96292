#pragma once

#include "graph/function.hpp"
#include "math/float_format.hpp"
#include "math/lower.hpp"

// For devices whose arithmetic may take subnormal floats as zero. Integer operations on the bits
// move such a number into the normal range and back, whatever the device flushes.
namespace fusile::math {

/// `enlarged` multiplies by 2 to this power. That leaves even the last bit of a subnormal number
/// worth a normal one.
inline int enlargement(value x) { return 8 * static_cast<int>(size_of(x.type())); }

/// Whether `x` is so small that subnormal numbers are not negligible beside it.
value is_tiny(value x);

/// `x * 2^enlargement`, exactly.
value enlarged(value x);

/// `x / 2^enlargement`, correctly rounded.
value shrunk(value x);

/// `original` with each maths function of f32 or f64 made to see a subnormal argument at its value.
/// Routines never pass such an argument to each other, so only the user's own calls pay for this.
graph::function with_subnormal_arguments(const graph::function& original, const target& device);

}  // namespace fusile::math
