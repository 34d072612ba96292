#pragma once

#include "ops/deferred_checks.hpp"

namespace fusile::ops {

/// Whether an index from `-length` to -1 counts from the end, or is out of range.
enum class negative_indices : bool { refused, from_end };

/// What some indices point into.
struct index_bounds {
  std::int64_t length;
  negative_indices negatives = negative_indices::refused;
  /// Whether errors speak of a vector.
  bool is_vector = false;
};

/// Integer `indices` as i64 positions, under a deferred bounds check. One that is out of range
/// becomes the length, and makes every host read of a result that depends on it throw.
array checked_positions(const char* call, const array& indices, const index_bounds& bounds,
                        check_scope scope = check_scope::all_elements);

/// Adds to `fresh`, a new node that nothing else holds yet, a check for 1-d `bounds` that decrease
/// somewhere.
void check_ascent(const char* call, const char* name, const array& fresh, const array& bounds);

}  // namespace fusile::ops
