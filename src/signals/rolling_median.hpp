#pragma once

#include <fusile/array.hpp>

namespace fusile::signals {

/// The median of each window of the 1-d `x`, as the float `type`.
array medians_of_windows(const char* call, const array& x, std::int64_t window, dtype type);

}  // namespace fusile::signals
