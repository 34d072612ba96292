#pragma once

#include "graph/function.hpp"

namespace fusile::graph {

/// Throws `error`, with the function's text, unless it keeps the rules of graph/function.hpp: each
/// operand is in scope and of the right type, and loops and branches are whole and nest. Every
/// function is verified before and after it is lowered for a kernel.
void verify(const function& code);

}  // namespace fusile::graph
