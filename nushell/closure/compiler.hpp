#pragma once

#include "call.hpp"

// Turns a Nushell closure into lazy operations on arrays, from the closure's IR. What has no exact
// counterpart is refused, with its span.
//
// A kernel cannot raise an error. So if the closure might fail at some element, these first compute
// whether it does, and throw the error that Nushell would have raised first.
namespace fusile::nu {

/// The closure's result, which must be a number, for each element.
array map_closure(const call& made, const item& closure, const array& elements);

/// The elements for which the closure, which must give a bool, is true.
array filter_closure(const call& made, const item& closure, const array& elements);

}  // namespace fusile::nu
