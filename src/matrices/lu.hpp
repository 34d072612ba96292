#pragma once

#include <utility>
#include <vector>

#include <fusile/array.hpp>

// Blocked LU with partial pivoting. Every array here is shaped (matrices, rows, columns).
namespace fusile::matrices {

inline array block(const array& x, const range& rows, const range& columns) {
  return x.slice({range(), rows, columns});
}

/// P, L and U, for which PA = LU.
struct lu_factors {
  /// U, and below the diagonal L.
  array triangles;

  /// One column, which says for each row of PA which row of A it is.
  array origins;

  /// The X for which AX is `sides`.
  array solve(const array& sides) const;
};

/// The factors of `a`, and the solutions for all of `sides`, side by side. Eliminating in them
/// along with `a` takes half the launches of `lu_factors::solve`.
std::pair<lu_factors, array> factorise_and_solve(const array& a, const std::vector<array>& sides);

}  // namespace fusile::matrices
