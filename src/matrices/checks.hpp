#pragma once

#include <fusile/array.hpp>

#include "base/fail.hpp"
#include "ops/checks.hpp"

namespace fusile::matrices {

inline void check_has_matrices(const char* call, const array& x) {
  if (x.ndim() < 2) fail("{}: shape {} is not a matrix or a batch of them", call, x.shape());
}

inline void check_square(const char* call, const array& x) {
  check_has_matrices(call, x);
  if (x.shape()[x.ndim() - 2] != x.shape()[x.ndim() - 1]) {
    fail("{}: the matrix must be square, not {}", call, x.shape());
  }
}

/// The shape to which the axes before the last two of each broadcast.
inline shape common_batch(const char* call, const shape& a, const shape& b) {
  const auto batch_of = [](const shape& lengths) {
    shape batch;
    for (std::size_t axis = 0; axis + 2 < lengths.size(); ++axis) batch.push_back(lengths[axis]);
    return batch;
  };
  try {
    return ops::broadcast_shapes(call, batch_of(a), batch_of(b));
  } catch (const error&) {
    fail("{}: the batch axes do not broadcast: left is {}, right is {}", call, a, b);
  }
}

inline shape followed_by(shape front, const shape& back) {
  for (const std::int64_t length : back) front.push_back(length);
  return front;
}

}  // namespace fusile::matrices
