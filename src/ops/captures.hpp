#pragma once

#include <optional>

#include "ops/tracing.hpp"

namespace fusile::ops {

/// If `f` captures more numbers than its share of a kernel's parameters holds, the same function
/// with the rest read from tables, which this uploads. `sharers` functions go into that kernel.
std::optional<traced_function> with_captures_in_tables(const char* call, const traced_function& f,
                                                       const device& where, int sharers = 1);

}  // namespace fusile::ops
