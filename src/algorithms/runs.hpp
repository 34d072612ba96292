#pragma once

#include "algorithms/writing.hpp"

// A run is a stretch of neighbouring elements that belong together. In these functions `same` takes
// an earlier and a later key, and null stands for equality.
namespace fusile::algorithms {

/// For each of the 1-d `keys`, the one before it or after it. The outermost gets itself.
columns previous_keys(const char* call, const columns& keys);
columns next_keys(const char* call, const columns& keys);

/// Whether each key is the first of its run, or the last.
array run_starts(const char* call, const columns& keys, const columns& previous,
                 const traced_function* same = nullptr);
array run_ends(const char* call, const columns& keys, const columns& next,
               const traced_function* same = nullptr);

/// `combine` for a state that ends in a boolean, which says that the total starts afresh.
traced_function restarting(const columns& items, const traced_function& combine);

/// The first key of each run, then the total of its `items`. Waits, to learn the number of runs.
columns reduce_runs(const char* call, const columns& keys, const columns& next,
                    const traced_function* same, const columns& items,
                    const traced_function& combine, std::int64_t room = 0,
                    std::int64_t capacity = INT64_MAX);

/// `code`, or for booleans its logical counterpart.
op for_type(op code, dtype type);

/// The function that applies `for_type` of `code` to two elements of `x`.
traced_function combining(const array& x, op code);

/// Running totals of `x` along `axis`, as `result`, which may be a view. They start afresh where
/// the 1-d `starts` is set, as its first element must be; with none, only at the start of the axis.
array totals_along(const char* call, const array& x, std::size_t axis, op code, dtype result,
                   std::optional<array> starts = {});

/// The type of a sum or a product of elements of `type`.
constexpr dtype total_type(dtype type) {
  if (is_float(type)) return type;
  return is_unsigned_integer(type) ? u64 : i64;
}

}  // namespace fusile::algorithms
