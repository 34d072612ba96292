#pragma once

#include "algorithms/writing.hpp"

namespace fusile::algorithms {

/// The lines of `x` along `axis`, as the rows of a matrix.
array as_rows(const array& x, std::size_t axis);

/// The reverse of `as_rows`, for rows that may have another length than the lines of `like` had.
array from_rows(const array& rows, const shape& like, std::size_t axis);

/// Each element's column in a matrix of this shape, in the narrowest type that holds it.
array column_numbers(const char* call, const shape& lengths, const device& where);

/// Matrices of one shape, with each row stably sorted by that of the first.
columns sort_rows(const char* call, columns table, bool descending = false);

}  // namespace fusile::algorithms
