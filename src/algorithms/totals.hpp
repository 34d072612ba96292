#pragma once

#include <optional>

#include "algorithms/writing.hpp"

// Running sums, products and extremes, by the same folds as the named reductions. A fold's state
// may be several numbers, so partial totals travel as columns until the fold finishes them.
namespace fusile::algorithms {

/// The type of a sum or a product of elements of `type`.
constexpr dtype total_type(dtype type) {
  if (is_float(type)) return type;
  return is_unsigned_integer(type) ? u64 : i64;
}

/// The fold that combines elements with `code`, or for booleans its logical counterpart.
graph::reducer fold_for(op code, dtype element, dtype result);

/// `fold` with its state as its results.
graph::reducer unfinished(graph::reducer fold);

/// The state of `fold` for each element of `x` alone.
columns lifted(const char* call, const array& x, const graph::reducer& fold);

/// The results of `fold` for the running totals of `states` along `axis`, which may be views. They
/// start afresh where the 1-d `starts` is set, as its first element must be; with none, only at the
/// start of the axis.
columns totals_along(const char* call, columns states, std::size_t axis, const graph::reducer& fold,
                     std::optional<array> starts = {});

}  // namespace fusile::algorithms
