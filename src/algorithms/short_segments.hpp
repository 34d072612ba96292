#pragma once

#include <optional>

#include "algorithms/writing.hpp"

namespace fusile::algorithms {

/// `segment_totals` by a loop for each number of the result, which suits segments that are short on
/// average. `items` have one shape, and `fold.lift` takes an element of each.
columns totals_by_loops(const char* call, const columns& items, const array& bounds,
                        const graph::reducer& fold, const std::optional<array>& order = {});

/// The same for segments that may overlap, and come in any order.
columns totals_of_any_segments(const char* call, const array& x, const array& begins,
                               const array& ends, const graph::reducer& fold);

}  // namespace fusile::algorithms
