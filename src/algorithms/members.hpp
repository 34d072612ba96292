#pragma once

#include <optional>

#include "ops/primitives.hpp"

// The leaves of a struct are unsigned words, which hides that an operator just adds its members, or
// takes their extremes.
namespace fusile::algorithms {

/// `combine` on the types in which it computes each word. Empty if those are the words' own.
std::optional<ops::traced_function> on_members(const ops::traced_function& combine);

/// The same bits as these types of the same sizes.
ops::columns retyped(const char* call, const ops::columns& leaves, const dtypes& types);
scalars retyped(scalars leaves, const dtypes& types);

}  // namespace fusile::algorithms
