#pragma once

#include <fusile/array.hpp>

// Reductions over all axes, as in `sum(x)`, or over some, as in `sum(x, {0, 2}, keepdims)`.
//
// All are lazy. Element-wise work that feeds one joins its kernel, and reductions along the same
// axes that are evaluated together share one pass over the data. Floats accumulate in their own
// type (f16 and bf16 in f32), in a tree that is the same on every run. Complex numbers have no
// extremes, and their variances and norms are real.
namespace fusile::core {

/// Signed integers and booleans give `i64`, unsigned integers `u64`. No elements give 0.
array sum(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// Typed as `sum`. No elements give 1. Of real floats, no partial product overflows or vanishes.
array prod(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// Integers and booleans give `f64`. Throws for no elements.
array mean(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// The sum of squared deviations over `n - correction`, in one pass and without cancellation.
/// A correction of 1 gives the sample variance. Typed as `mean`. Throws for no elements.
array var(const array& x, const axes& along = all_axes, keep_axes keep = {});
array var(const array& x, const axes& along, double correction, keep_axes keep = {});

/// The square root of `var`.
array stddev(const array& x, const axes& along = all_axes, keep_axes keep = {});
array stddev(const array& x, const axes& along, double correction, keep_axes keep = {});

/// NaN if any element is. Throws for no elements.
array max(const array& x, const axes& along = all_axes, keep_axes keep = {});
array min(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// Skips NaN. With nothing left, `nanmax` gives -inf and `nanmin` inf, or an integer type's limit.
array nanmax(const array& x, const axes& along = all_axes, keep_axes keep = {});
array nanmin(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// The `i64` position of the first extreme, or of the first NaN, counted in row-major order over
/// the reduced axes. Throws for no elements.
array argmax(const array& x, const axes& along = all_axes, keep_axes keep = {});
array argmin(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// Whether no element is zero.
array all(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// Whether some element is not zero.
array any(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// How many elements are not zero, as `i64`.
array count_nonzero(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// Dot products along `axis`, which must be equally long in both; the other axes broadcast.
/// The result has the promoted type of the two. A complex `a` is conjugated.
array vecdot(const array& a, const array& b, int axis = -1);

/// The `order`-norm, Euclidean by default. Infinity gives the largest magnitude, minus infinity the
/// smallest, and 0 the number of elements that are not zero. Typed as `mean`. Elements are scaled
/// so that their powers stay in range. Orders 0, 1, 2 and infinity take one pass, others up to two.
array vector_norm(const array& x, const axes& along = all_axes, keep_axes keep = {});
array vector_norm(const array& x, const axes& along, double order, keep_axes keep = {});

}  // namespace fusile::core
