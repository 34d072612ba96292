#pragma once

#include "options.hpp"

namespace bench {

/// Prints the time of each program with ordinary functors, beside that of the same source built by
/// nvcc. Returns whether all ran wholly on their device, and agreed with nvcc's results.
bool print_functor_table(const options& chosen);

}  // namespace bench
