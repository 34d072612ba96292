#pragma once

#include <fusile/array.hpp>

// Linear algebra. The last two axes of an array are the rows and columns of a matrix, and any axes
// before them make a batch of matrices.
namespace fusile::core {

/// The matrix product, in the promoted type of the two, which may not be boolean. A vector acts as
/// one row on the left and one column on the right, and that axis is dropped. Batches broadcast.
/// f16 accumulates in f32, integers wrap, and an empty inner axis gives zeros. Lazy; transposed and
/// sliced views are read in place.
array matmul(const array& a, const array& b);

/// The `x` for which `matmul(a, x)` is `b`, by LU with partial pivoting. `b` is a vector or a
/// matrix, and batches broadcast. Typed as `mean`. Waits, and throws if `a` is singular, or so
/// nearly that rounding leaves a solution no right digit, however rows and columns are scaled.
array solve(const array& a, const array& b);

/// Sums products over the last `count` axes of `a` and the first of `b`, or over pairs of axes. The
/// result has the other axes of `a`, and then those of `b`. It is a `matmul`.
array tensordot(const array& a, const array& b, int count = 2);
array tensordot(const array& a, const array& b, const axes& of_a, const axes& of_b);

/// A view with the last two axes swapped. It does not conjugate.
array matrix_transpose(const array& x);

/// The matrix of `a[i] * b[j]`, for two vectors. Fuses into its readers.
array outer(const array& a, const array& b);

/// A view of a diagonal of each matrix. A positive `offset` lies above the main one.
array diagonal(const array& x, detail::integer offset = 0);

/// The sum of that diagonal, typed as `sum`.
array trace(const array& x, detail::integer offset = 0);

/// `x` with zeros above the diagonal at `offset`. Fuses into its readers.
array tril(const array& x, detail::integer offset = 0);

/// `x` with zeros below the diagonal at `offset`. Fuses into its readers.
array triu(const array& x, detail::integer offset = 0);

}  // namespace fusile::core
