#pragma once

#include "options.hpp"

namespace bench {

/// `fusile-bench streaming`. Returns whether every result was right.
bool print_streaming_table(const options& chosen);

}  // namespace bench
