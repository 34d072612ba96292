#pragma once

#include "cpu/ir_writer.hpp"
#include "graph/function.hpp"

namespace fusile::cpu {

/// Whether `write_primitive` also takes this operation, which is no primitive.
bool is_instruction(graph::op code, dtype type);

/// Writes `line`, an arithmetic primitive of `owner`, for vectors. `values` holds those of the
/// instructions before it. No operand makes it trap, since idle lanes may hold anything.
ir_value write_primitive(ir_writer& ir, const graph::instruction& line,
                         const graph::function& owner, const ir_values& values);

}  // namespace fusile::cpu
