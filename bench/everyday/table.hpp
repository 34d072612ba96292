#pragma once

#include "options.hpp"

namespace bench {

/// Times the workloads of everyday/workloads.hpp. The first filter is `everyday` or `toolbox`, and
/// any others choose some by name.
void print_everyday_table(const options& chosen);

}  // namespace bench
