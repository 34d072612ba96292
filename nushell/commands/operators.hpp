#pragma once

#include "call.hpp"

// What Nushell does with a matrix outside any command. `index`, `name` and `symbol` are the
// protocol's pairs of an item and its span.
namespace fusile::nu {

/// What is shown for a matrix. It downloads nothing. Nushell asks for the same value when it
/// converts one, as for `to json`, so a placeholder stands for the elements and makes that fail.
item summary(const named_matrix& given, span at);

/// If `handle` is that placeholder, throws the error that says how to get the elements.
void refuse_placeholder(const item& handle, span at);

/// Cell paths, such as `$m.0` and `$m.shape`.
item follow_index(const array& values, const item& index);
outcome follow_name(const named_matrix& given, const item& name, bool ignores_case);

outcome apply_operator(const store& matrices, const named_matrix& given, const item& symbol,
                       const item& right);

/// Whether `right` is a matrix of the same shape and elements.
bool equals(const store& matrices, const array& left, const item& right);

}  // namespace fusile::nu
