#pragma once

#include "call.hpp"

// Turns a Nushell closure into lazy operations on arrays, from the closure's IR. What has no exact
// counterpart is refused, with its span.
//
// A kernel cannot raise an error. So if the closure might fail at some element, these first compute
// whether it does, and throw the error that Nushell would have raised first.
namespace fusile::nu {

/// What a closure is called on.
struct closure_input {
  /// For its first parameter. Where that is a row, these only give the shape and the dtype.
  array elements;
  /// For its second, in the same shape.
  std::optional<array> second = {};
  std::optional<named_matrix> table = {};
};

/// The input for a closure on each row. Refuses any other rank than 2.
closure_input rows_of(const named_matrix& table, span at);

/// The closure's result, which must be a number, for each element.
array map_closure(const call& made, const item& closure, const closure_input& input);

/// The same for one that must give a bool.
array test_closure(const call& made, const item& closure, const closure_input& input);

}  // namespace fusile::nu
