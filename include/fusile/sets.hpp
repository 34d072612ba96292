#pragma once

#include <optional>

#include <fusile/array.hpp>

// Distinct elements, and membership. The two zeros are equal, and NaN equals nothing.
namespace fusile::core {

/// The distinct elements, ascending. Given an axis, the distinct slices along it in dictionary
/// order, so that 0 gives the distinct rows. Waits, to learn their number.
array unique_values(const array& x, std::optional<int> axis = {});

/// All but `values` are `i64`.
struct unique_all_result {
  array values;
  /// Where each first occurs.
  array indices;
  /// Which of the values each element or slice is. With no axis, it has the shape of `x`.
  array inverse_indices;
  array counts;
};

struct unique_counts_result {
  array values;
  array counts;
};

struct unique_inverse_result {
  array values;
  array inverse_indices;
};

unique_all_result unique_all(const array& x, std::optional<int> axis = {});
unique_counts_result unique_counts(const array& x, std::optional<int> axis = {});
unique_inverse_result unique_inverse(const array& x, std::optional<int> axis = {});

/// Whether each element equals one of the `candidates`, or with `invert` none. Numbers of any two
/// types are compared exactly. Lazy.
array isin(const array& x, const array& candidates, bool invert = false);

}  // namespace fusile::core
