#pragma once

#include "ops/tracing.hpp"

namespace fusile::ops {

/// Waits, and prints the messages of each element of the inputs, which broadcast to `lengths`.
void print_messages(const char* call, const printout& text, const columns& inputs,
                    const shape& lengths);

/// Throws if `f` prints: only a map calls its function exactly once for each element.
void refuse_messages(const traced_function& f);

}  // namespace fusile::ops
