#pragma once

#include "algorithms/writing.hpp"

namespace fusile::algorithms {

/// `target`, with each row of `items` combined by `code` into the row that the 1-d i64 `rows` name.
/// The items have the target's type. A row that is past the target's end is passed over.
array combine_rows(const char* call, const array& target, const array& rows, const array& items,
                   op code);

/// The same where each row of `items` replaces the one that it names. If different ones
/// `may_clash`, the last wins.
array assign_rows(const char* call, const array& target, const array& rows, const array& items,
                  bool may_clash);

}  // namespace fusile::algorithms
