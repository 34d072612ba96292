#pragma once

#include <cstdint>
#include <optional>

#include <fusile/matrices.hpp>
#include <fusile/reductions.hpp>

// Factorisations and what follows from them, as in the Python array API standard; see
// docs/linear-algebra.md.
//
// All take batches, real or complex. Integers give f64, and f16 and bf16 are worked on in f32. A
// matrix with NaN or an infinity gives NaN. They start their work at once, and some wait for it.
namespace fusile::linalg {

using core::diagonal, core::matmul, core::matrix_transpose, core::tensordot, core::outer,
    core::solve, core::trace, core::vecdot, core::vector_norm;

enum class triangle : bool { lower, upper };
enum class diagonal_of : bool { matrix, ones };
enum class mode : bool { reduced, complete };

/// The lower triangular L for which `a` is L L^H, or its adjoint. Reads only the lower triangle.
/// Waits, and throws if `a` is not positive definite.
array cholesky(const array& a, triangle wanted = triangle::lower);

struct qr_result {
  array q;
  array r;
};

/// Orthonormal columns, and an upper triangle whose diagonal is real and not negative. A complete
/// `q` is square.
qr_result qr(const array& a, mode size = mode::reduced);

struct eigh_result {
  array eigenvalues;
  array eigenvectors;
};

/// The real, ascending eigenvalues of a Hermitian matrix, and a column for each. Reads only the
/// lower triangle. Waits, and throws if the iteration does not converge.
eigh_result eigh(const array& a);
array eigvalsh(const array& a);

struct svd_result {
  array u;
  array s;
  array vh;
};

/// `a` as `u diag(s) vh`, with `s` real and descending. If complete, `u` and `vh` are square.
/// Waits, and throws if the iteration does not converge.
svd_result svd(const array& a, mode size = mode::reduced);
array svdvals(const array& a);

/// `solve` with one triangle of `a`, of which nothing else is read. Unless the diagonal is taken as
/// ones, it waits, and throws for a zero there.
array solve_triangular(const array& a, const array& b, triangle which,
                       diagonal_of kind = diagonal_of::matrix);

/// Waits, and throws for a singular matrix as `solve` does.
array inv(const array& a);

/// The shortest `x` that minimises the norm of `matmul(a, x) - b`, for `b` as in `solve`. Singular
/// values up to `rtol` times the largest count as zero. Its default for m rows and n columns is the
/// type's epsilon, times the larger of min(m, n) and the root of max(m, n). Waits.
array lstsq(const array& a, const array& b, std::optional<double> rtol = {});

/// The pseudo-inverse, and the `i64` rank. Here `rtol` is by default epsilon times max(m, n). They
/// wait, and `matrix_rank` throws for a matrix that is not finite.
array pinv(const array& a, std::optional<double> rtol = {});
array matrix_rank(const array& a, std::optional<double> rtol = {});

/// Only the result can overflow or vanish.
array det(const array& a);

struct slogdet_result {
  array sign;
  array logabsdet;
};

/// For a determinant of zero, 0 and minus infinity.
slogdet_result slogdet(const array& a);

enum class named_norm : bool { frobenius, nuclear };
using enum named_norm;

array matrix_norm(const array& a, named_norm kind = frobenius, keep_axes keep = {});

/// Order 1 gives the largest sum of magnitudes in a column, infinity that in a row, and 2 the
/// largest singular value. Their negatives give the smallest.
array matrix_norm(const array& a, double order, keep_axes keep = {});

/// By repeated squaring, so integers stay integers and wrap. A negative power is one of `inv(a)`.
array matrix_power(const array& a, std::int64_t exponent);

/// The cross product of vectors of three elements along `axis`, which counts from the end. Lazy.
array cross(const array& a, const array& b, int axis = -1);

}  // namespace fusile::linalg
