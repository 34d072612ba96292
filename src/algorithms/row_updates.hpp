#pragma once

#include "algorithms/writing.hpp"

namespace fusile::algorithms {

/// `target`, with each row of `items` combined by `code` into the row that the 1-d i64 `rows` name.
/// The items have the target's type. A row that is past the target's end is passed over.
array combine_rows(const char* call, const array& target, const array& rows, const array& items,
                   op code);

}  // namespace fusile::algorithms
