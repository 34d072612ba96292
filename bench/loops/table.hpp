#pragma once

#include "options.hpp"

namespace bench {

/// Prints what each plain loop costs beside the same loop with `eval` on each turn. Returns whether
/// all gave the same results. It forks, so no device may have been looked for yet.
bool print_loop_table(const options& chosen);

}  // namespace bench
