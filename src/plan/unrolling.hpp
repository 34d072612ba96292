#pragma once

#include "plan/topological_order.hpp"

// A reduction of a few elements for each of many results is written out element by element, and
// then fuses into its readers as a map does. For points `x` and centres `c` in three dimensions:
//
//     before   d = sum(square(x - c), {2})    a step that stores a distance for each pair
//              argmin(d, {1})                 a second step
//     after    argmin(square(x0 - c0) + square(x1 - c1) + square(x2 - c2), {1})
//
// A back end takes the elements of such a reduction in the same order, so unrolling changes no bit.
namespace fusile::plan {

/// Leaves a reduction unrolled unless its code is too long, or it is better off as a row stage.
void limit_unrolling(topological_order& order);

/// Makes an unrolled reduction a step of its own.
void fold_instead(entry& unrolled);

/// Roughly the instructions for one result, given those for one element of the inputs.
int unrolled_cost(const entry& unrolled, int cost_of_inputs);

/// The view of an input that holds one element of each result of an unrolled reduction.
graph::view folded_slice(const entry& unrolled, std::size_t input, std::int64_t element);

}  // namespace fusile::plan
