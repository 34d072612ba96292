#pragma once

#include <vector>

#include "math/complex.hpp"

// The arithmetic of an FFT. Each complex argument and result is two of `type`.
namespace fusile::math {

/// exp(-2 pi i `exponent` / `order`), for i64 from 0 up to the order. `step` is a quarter turn over
/// the order, and sets the type. Whole numbers reduce the angle, so quarter turns are exact.
complex_value root_of_unity(graph::value exponent, graph::value order, graph::value step);

/// The DFT of a few elements, as straight-line code.
std::vector<complex_value> short_transform(const std::vector<complex_value>& x);

/// From `radix` elements and `radix - 1` twiddle factors to their DFT, with each result but the
/// first multiplied by its factor.
graph::function butterfly(dtype type, int radix);

/// From an element, two roots of unity if it `twiddles`, and a real scale, to their product.
graph::function fourier_output(dtype type, bool twiddles);

}  // namespace fusile::math
