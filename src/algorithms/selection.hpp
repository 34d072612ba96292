#pragma once

#include <vector>

#include "algorithms/writing.hpp"

// Finding a few elements of each row's order without sorting the row.
namespace fusile::algorithms {

/// For each row of a matrix, the columns of the first `k` elements of its stable sort, as i64.
array columns_of_first(const char* call, const array& rows, std::int64_t k, bool descending);

/// Elements of the ascending order of each row of a matrix.
struct order_statistics {
  /// Shaped (places, rows): those at the places asked for, and those that follow them. The last
  /// element follows itself.
  array at;
  array after;
  /// Shaped (rows): the last, which is NaN if any is.
  array last;
};

order_statistics elements_in_order(const char* call, const array& rows,
                                   const std::vector<std::int64_t>& places);

}  // namespace fusile::algorithms
