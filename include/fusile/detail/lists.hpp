#pragma once

#include <fusile/detail/small_vector.hpp>
#include <fusile/scalar.hpp>

namespace fusile::core {
class array;
}

// The short lists that every call makes.
namespace fusile::detail {

using dtypes = small_vector<dtype, 8>;

/// The leaves of one element, or the numbers that a function captured.
using scalars = small_vector<scalar, 2>;

/// One array for each leaf of an element, all of one shape.
using columns = small_vector<array, 3>;

/// The items of `front`, then those of `back`.
template <class List>
List joined(List front, const List& back) {
  for (const auto& item : back) front.push_back(item);
  return front;
}

}  // namespace fusile::detail
