#pragma once

#include "graph/builder.hpp"

// A number's rank is an unsigned integer of its size, which is smaller if the number belongs
// earlier in a sort. Both zeros have one rank, and every NaN has the highest.
namespace fusile::math {

/// The rank of the number of type `key` that has these unsigned `bits`. NaN comes last even if the
/// order is `descending`.
graph::value rank_of_bits(graph::value bits, dtype key, bool descending = false);

graph::value rank_of(graph::value number, bool descending = false);

/// A number of type `key` that has this rank. Of the zeros it gives the positive one.
graph::value number_of_rank(graph::value rank, dtype key, bool descending = false);

}  // namespace fusile::math
