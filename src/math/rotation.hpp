#pragma once

#include "math/complex.hpp"

// One-sided Jacobi rotates pairs of rows until they are orthogonal. The largest element of the
// matrix is near 1, and a row that is below a rounding of that counts as zero.
namespace fusile::math {

struct rotation {
  /// From the squares of the two rows' norms, and the sum of the first times the conjugate of the
  /// second. `noise` is the `rotation_noise` of the rows.
  rotation(graph::value first_norm, graph::value second_norm, const complex_value& overlap,
           graph::value noise);

  complex_value sine;
  /// One less the cosine, so that a small rotation rounds only the small change that it makes.
  graph::value versine;
  /// Whether the rows were further from orthogonal than rounding explains.
  graph::value matters;
};

/// The square of the cosine between two orthogonal rows of this length, as rounding may leave it.
scalar rotation_noise(dtype part, std::int64_t length);

/// An element of the first row after the rotation. For the second, the sine is `-conj(sine)`.
complex_value rotated(const complex_value& own, const complex_value& other,
                      const complex_value& sine, const complex_value& versine);

}  // namespace fusile::math
