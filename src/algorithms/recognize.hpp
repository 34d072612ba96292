#pragma once

#include <optional>
#include <vector>

#include "ops/tracing.hpp"

// Finds the traced functions that have a faster path, whether they were written as a standard
// functor, a placeholder expression or a lambda.
namespace fusile::algorithms {

enum class direction : bool { ascending, descending };

/// The order that `less` gives, if it is just `a < b` or `a > b` on one number.
std::optional<direction> plain_order(const ops::traced_function& less);

/// Whether `same` is just `a == b` on one number.
bool is_plain_equality(const ops::traced_function& same);

/// A commutative operation with an identity, done after converting to `type`.
struct plain_operation {
  graph::op code;
  dtype type;

  /// Whether a later operand that is NaN leaves the earlier one, as in `where(a < b, b, a)`.
  bool skips_nan = false;
};

/// The operation on each number of an element, if `combine` is just that. Otherwise empty.
std::vector<plain_operation> plain_operations(const ops::traced_function& combine);

}  // namespace fusile::algorithms
