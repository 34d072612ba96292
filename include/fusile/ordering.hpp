#pragma once

#include <optional>
#include <vector>

#include <fusile/array.hpp>
#include <fusile/sets.hpp>

// Sorting arrays, and what follows from it. Sorts are stable and lazy. The two zeros are equal, and
// NaN comes last in either direction.
namespace fusile::core {

[[nodiscard]] array sort(const array& x, int axis = -1, bool descending = false);

/// The `i64` indices along `axis` that would sort `x`; see `take_along_axis`.
array argsort(const array& x, int axis = -1, bool descending = false);

/// The same for keys of one shape, of which the last decides first, as in NumPy.
array lexsort(const std::vector<array>& keys, int axis = -1);

struct top_k_result {
  array values;
  array indices;
};

/// The `k` largest or smallest elements along `axis`, best first, and their `i64` indices. Of equal
/// elements the earlier wins, and NaN loses to every number.
top_k_result top_k(const array& x, detail::integer k, int axis = -1, bool largest = true);

/// The value below which a share `q` of the elements lie, from 0 to 1, interpolated linearly. NaN
/// if any element is. Typed as `mean`. Throws for no elements.
array quantile(const array& x, double q, const axes& along = all_axes, keep_axes keep = {});

/// Several quantiles, along a new first axis.
array quantile(const array& x, const std::vector<double>& q, const axes& along = all_axes,
               keep_axes keep = {});

/// Which end of a run of equal elements a search finds.
enum class side : bool { left, right };

/// For each of `values`, the `i64` position at which it could join the ascending array `sorted`.
/// Numbers of any two types are compared exactly. If `sorted` has several axes, each line along its
/// last serves the line of `values` that broadcasts with it. Lazy.
array searchsorted(const array& sorted, const operand& values, side end = side::left);

/// The line through the points at the ascending 1-d `places` with these `heights`, at each of `x`.
/// Before the first and after the last it is `left` and `right`, by default their heights. Lazy.
array interp(const array& x, const array& places, const array& heights,
             std::optional<double> left = {}, std::optional<double> right = {});

}  // namespace fusile::core

namespace fusile {

// Without this, the `sort` on iterators would hide the one on arrays.
using core::sort;

}  // namespace fusile
