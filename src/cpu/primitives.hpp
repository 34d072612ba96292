#pragma once

#include "cpu/ir_writer.hpp"
#include "graph/function.hpp"

namespace fusile::cpu {

/// Writes `line`, an arithmetic primitive of `owner`, for vectors. `values` holds those of the
/// instructions before it. No operand makes it trap, since idle lanes may hold anything.
ir_value write_primitive(ir_writer& ir, const graph::instruction& line,
                         const graph::function& owner, const ir_values& values);

}  // namespace fusile::cpu
