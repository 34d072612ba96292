#pragma once

#include <fusile/array.hpp>

// Statistics of data with gaps, and of pairs of columns. All are lazy.
namespace fusile::core {

// These are the reductions of the same names, over the elements that are not NaN. With none left, a
// sum is 0, a product 1, a position -1, and the others NaN. <fusile/reductions.hpp> has the
// extremes.

array nansum(const array& x, const axes& along = all_axes, keep_axes keep = {});
array nanprod(const array& x, const axes& along = all_axes, keep_axes keep = {});
array nanmean(const array& x, const axes& along = all_axes, keep_axes keep = {});
array nanvar(const array& x, const axes& along = all_axes, keep_axes keep = {});
array nanvar(const array& x, const axes& along, double correction, keep_axes keep = {});
array nanstd(const array& x, const axes& along = all_axes, keep_axes keep = {});
array nanstd(const array& x, const axes& along, double correction, keep_axes keep = {});
array nanargmax(const array& x, const axes& along = all_axes, keep_axes keep = {});
array nanargmin(const array& x, const axes& along = all_axes, keep_axes keep = {});
array nanmedian(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// Unlike `quantile`, it always sorts.
array nanquantile(const array& x, double q, const axes& along = all_axes, keep_axes keep = {});

/// The `quantile` at a half.
array median(const array& x, const axes& along = all_axes, keep_axes keep = {});

/// Which way a variable's observations run. NumPy's default is a row for each variable.
enum class variables : bool { in_rows, in_columns };

/// The covariance of each pair of variables of a real matrix, over `n - correction`. Typed as
/// `mean`.
array cov(const array& x, variables laid = variables::in_rows, double correction = 1);

/// Pearson's correlation of each pair. It is NaN for a variable that is constant.
array corrcoef(const array& x, variables laid = variables::in_rows);

}  // namespace fusile::core
