#pragma once

#include <functional>

#include "graph/builder.hpp"
#include "graph/node.hpp"

// The folds behind the named reductions.
namespace fusile::ops {

/// Gives a reduction's result from its total, and may add parameters.
using finisher = std::function<graph::value(graph::value total, scalars& parameters)>;

/// The type in which elements of `type` accumulate.
constexpr dtype accumulator_for(dtype type) { return detail::traits_of_dtype(type).compute; }

/// The least or the greatest value of a type.
scalar lowest(dtype type);
scalar highest(dtype type);

/// The value that leaves any other unchanged when `code` combines them.
scalar neutral_element(graph::op code, dtype type);

/// Converts each element to the type of `identity`, and combines them with `code`. The total goes
/// through `finish`, if there is one, and is converted to `result`.
graph::reducer monoid(dtype element, graph::op code, scalar identity, dtype result,
                      const finisher& finish = {});

/// Combines the elements with `code` in the accumulator for `result`, from its neutral element.
///
/// A product of floats keeps its exponent apart and about half as many digits again as its type.
/// So only the result can overflow or vanish, and the roundings of many factors do not add up.
graph::reducer total(dtype element, graph::op code, dtype result);

/// The sum or the product of complex numbers, each given as two parts of type `part`.
graph::reducer complex_total(graph::op code, dtype part);

/// The sum over `count`, as the float type `result`. It is finite if the elements are.
graph::reducer mean(dtype element, double count, dtype result);

/// The sum of squared deviations over `divisor`, or its square root, as the float type `result`.
/// Only the result can leave the type's range.
graph::reducer variance(dtype element, double divisor, bool takes_root, dtype result);

/// The root of the sum of squares, as the float type `result`. No square leaves the type's range.
graph::reducer euclidean_norm(dtype element, dtype result);

/// From a value and its i64 position to the position of the first extreme or NaN. On the way,
/// positions are held as `index`.
graph::reducer position_of_extreme(dtype element, bool seeks_largest, dtype index);

/// A new parameter of the type of `like`.
graph::value parameter_like(graph::value like, double number, scalars& parameters);

}  // namespace fusile::ops
