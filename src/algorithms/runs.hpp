#pragma once

#include "algorithms/compaction.hpp"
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
                    const traced_function& combine, const output_vectors& outputs = {},
                    std::int64_t capacity = INT64_MAX);

/// `code`, or for booleans its logical counterpart.
op for_type(op code, dtype type);

/// The function that applies `for_type` of `code` to two elements of `x`.
traced_function combining(const array& x, op code);

}  // namespace fusile::algorithms
