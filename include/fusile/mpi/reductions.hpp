#pragma once

#include <fusile/mpi/array.hpp>

// Reductions and running totals, as for plain arrays. Along axis 0 they are collective, and a
// reduction then gives a whole array. Along other axes alone they are lazy.
namespace fusile::mpi::inline functions {

// Over all axes, the result is known to be whole, and so is a plain array.
#define FUSILE_REDUCTION(name)                                        \
  array name(const array& x, const axes& along, keep_axes keep = {}); \
  inline core::array name(const array& x) { return name(x, all_axes); }

FUSILE_REDUCTION(sum)
FUSILE_REDUCTION(prod)
FUSILE_REDUCTION(mean)
FUSILE_REDUCTION(var)
FUSILE_REDUCTION(stddev)
FUSILE_REDUCTION(max)
FUSILE_REDUCTION(min)
FUSILE_REDUCTION(argmax)
FUSILE_REDUCTION(argmin)
FUSILE_REDUCTION(all)
FUSILE_REDUCTION(any)
FUSILE_REDUCTION(count_nonzero)
FUSILE_REDUCTION(vector_norm)
FUSILE_REDUCTION(nansum)
FUSILE_REDUCTION(nanmean)
FUSILE_REDUCTION(nanmax)
FUSILE_REDUCTION(nanmin)
#undef FUSILE_REDUCTION

array var(const array& x, const axes& along, double correction, keep_axes keep = {});
array stddev(const array& x, const axes& along, double correction, keep_axes keep = {});
array vector_norm(const array& x, const axes& along, double order, keep_axes keep = {});

array cumulative_sum(const array& x, std::optional<int> axis = {}, std::optional<dtype> type = {});
array cumulative_prod(const array& x, std::optional<int> axis = {}, std::optional<dtype> type = {});
array cumulative_max(const array& x, std::optional<int> axis = {});
array cumulative_min(const array& x, std::optional<int> axis = {});

}  // namespace fusile::mpi::inline functions
