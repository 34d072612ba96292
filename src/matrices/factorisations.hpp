#pragma once

#include <utility>

#include "matrices/batch.hpp"

// Each runs on the device's library if that suits the matrices, and else in a blocked form that is
// made of products and panels. A panel is one routine, or array operations where there is none.
// None checks its arguments, and no batch is empty unless a comment allows it.
namespace fusile::matrices {

/// Solves for `sides`, which may be empty, with one triangle of square matrices of the same type.
array solve_triangular(const char* call, const array& a, const array& sides, linalg::triangle which,
                       linalg::diagonal_of kind = {});

/// P, L and U, for which PA = LU. A pivot of zero leaves zeros below it.
struct lu_factors {
  /// U, and below the diagonal L.
  array triangles;

  /// One column, which says for each row of PA which row of A it is.
  array origins;

  /// The X for which AX is `sides`.
  array solve(const char* call, const array& sides) const;
};

/// The factors of `a`, and the solutions for `sides`, which may have no columns. In the blocked
/// form, eliminating in them along with `a` takes half the launches of `lu_factors::solve`.
std::pair<lu_factors, array> factorise_and_solve(const char* call, const array& a,
                                                 const array& sides);

struct cholesky_factor {
  /// L is its lower triangle.
  array matrix;
  /// Its real diagonal. The first pivot that is not positive gives NaN or 0.
  array roots;
};

/// From the lower triangle of `a`.
cholesky_factor cholesky(const char* call, const array& a);

/// With so many columns in Q and rows in R. `a` may be empty. R's diagonal is real, and not
/// negative.
linalg::qr_result qr(const char* call, const array& a, std::int64_t inner);

enum class vectors : std::uint8_t { none, reduced, full };

/// Eigenvalues or singular values, with the vectors that were asked for.
struct spectrum {
  array values;
  /// A boolean for each matrix.
  array converged;
  array left;
  array right_adjoint;
};

/// Of a user's matrices, which may be empty; `eigh` reads their lower triangles. One that is not
/// finite gives NaN. They wait, and throw if an iteration did not converge.
spectrum eigh(const char* call, const batch& given, vectors wanted);
spectrum svd(const char* call, const batch& given, vectors wanted);

/// `core::solve`, for errors that name another call.
array solve(const char* call, const array& a, const array& b);

}  // namespace fusile::matrices
