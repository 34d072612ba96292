#pragma once

#include <optional>

#include "algorithms/writing.hpp"

// Running sums, products and extremes, by the same folds as the named reductions. A fold's state
// may be several numbers, so partial totals travel as columns until the fold finishes them.
namespace fusile::algorithms {

/// The type of a sum or a product of elements of `type`.
constexpr dtype total_type(dtype type) {
  if (is_float(type) || is_complex(type)) return type;
  return is_unsigned_integer(type) ? u64 : i64;
}

/// The fold that combines elements with `code`, or for booleans its logical counterpart. A
/// complex one takes and gives two parts.
graph::reducer fold_for(op code, dtype element, dtype result);

/// `fold` with its state as its results.
graph::reducer unfinished(graph::reducer fold);

/// The state of `fold` for each element of `x` alone, which may be complex.
columns lifted(const char* call, const array& x, const graph::reducer& fold);

/// The results of `fold` for the running totals of `states` along `axis`, which may be views. They
/// start afresh where the 1-d `starts` is set, as its first element must be; with none, only at the
/// start of the axis.
columns totals_along(const char* call, columns states, std::size_t axis, const graph::reducer& fold,
                     std::optional<array> starts = {});

/// The form in which the partial totals of a traced operator travel. They are elements, unless the
/// operator just multiplies floats. Then they are the states of `prod`, since a device groups the
/// factors in a tree, where a part may overflow and the roundings lean to one side.
class partial_totals {
 public:
  partial_totals(const char* call, const columns& items, const traced_function& combine);

  /// The total of each item alone, and the function that joins two totals.
  const columns& states() const { return states_; }
  const traced_function& combine() const { return combine_; }

  values from_element(composer& f, const values& element) const;
  values to_element(composer& f, const values& state) const;
  columns to_elements(const char* call, const columns& states) const;

 private:
  std::optional<graph::reducer> product_;
  columns states_;
  traced_function combine_;
};

}  // namespace fusile::algorithms
