#pragma once

#include <fusile/array.hpp>

namespace fusile::matrices {

struct orthogonal_rows {
  array rows;
  /// A boolean for each matrix.
  array converged;
};

/// One-sided Jacobi: rotates pairs of rows until their first `measured` columns are orthogonal. The
/// other columns only follow. The largest element of each matrix is near 1, and a row that is below
/// a rounding of that counts as zero. Waits after each sweep.
orthogonal_rows orthogonalised(const char* call, const array& rows, std::int64_t measured);

}  // namespace fusile::matrices
