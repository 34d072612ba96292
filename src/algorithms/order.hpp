#pragma once

#include "algorithms/writing.hpp"

// The numeric order, in which the zeros are equal and NaN comes last, and searches in any order.
namespace fusile::algorithms {

/// Whether `a` comes before `b`, exactly, whatever their types.
value precedes(value a, value b, bool descending = false);

/// Columns, stably sorted by the first as `ops::sort_by_first` takes them.
columns sort_numerically(const char* call, columns table, bool descending = false);

/// The first position from `low` for which `is_before` fails, or `high`. It holds for none after.
value bisect(composer& f, value low, value high, const std::function<value(value)>& is_before);

/// The i64 number of leading elements of 1-d `sorted` for which `is_before` holds, by bisection.
value count_leading(composer& f, const columns& sorted,
                    const std::function<value(const values& element)>& is_before);

/// `count_leading` for each element of `sought`, where `is_before` takes an element of each array.
array count_before_each(const char* call, const array& sorted, const array& sought,
                        const std::function<value(value met, value wanted)>& is_before);

}  // namespace fusile::algorithms
