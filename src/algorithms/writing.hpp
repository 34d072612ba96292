#pragma once

#include <functional>

#include "graph/arithmetic.hpp"
#include "ops/composer.hpp"
#include "ops/primitives.hpp"

// Shorthand for the small functions on elements that the algorithms hand to the primitives.
namespace fusile::algorithms {

using detail::joined;
using graph::op;
using graph::value;
using graph::values;
using ops::columns;
using ops::composer;
using ops::traced_function;

using function_body = std::function<values(composer&, const values& arguments)>;

/// The function that `body` writes, given one element of each of the columns.
traced_function function_on(const columns& inputs, const function_body& body);

/// `body` of each element of the inputs, which broadcast against each other.
columns map_columns(const char* call, const columns& inputs, const function_body& body);

/// Each element's row-major position, as i64.
array counting(const char* call, const shape& lengths, const device& where);

/// Views of the same part of each 1-d column.
columns rows_of(columns table, const range& part);

/// One element of 1-d columns, at an integer position that is in range.
values read_element(composer& f, const columns& table, value position);

/// `select` for each number of an element.
values select_element(value condition, const values& if_true, const values& if_false);

/// The narrowest unsigned type that holds `largest`, so that a sort by it takes the fewest passes.
dtype type_holding(std::int64_t largest);

/// The type in which to count up to `largest`: GPUs emulate 64-bit arithmetic.
inline dtype index_type(std::int64_t largest) { return largest <= INT32_MAX ? u32 : i64; }

/// `count` items from `first`; by default, all the rest.
template <class List>
List part_of(const List& all, std::size_t first, std::size_t count = -1) {
  return {all.begin() + first, all.begin() + first + std::min(count, all.size() - first)};
}

/// For each of `count` positions, the one `shift` places on or the nearest to that, as lazy i64.
array shifted_positions(const char* call, std::int64_t count, std::int64_t shift,
                        const device& where);

}  // namespace fusile::algorithms
