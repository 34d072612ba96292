#pragma once

#include "options.hpp"

namespace bench {

/// Times the workloads of everyday/workloads.hpp. Filters after the first choose some by name.
void print_everyday_table(const options& chosen);

}  // namespace bench
