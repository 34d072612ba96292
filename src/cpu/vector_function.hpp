#pragma once

#include "cpu/ir_writer.hpp"
#include "graph/function.hpp"

namespace fusile::cpu {

/// What a function sees besides its arguments.
struct environment {
  /// The lanes whose results matter. The others read no table and keep no loop going.
  ir_value mask;

  /// The bits of each parameter as an i64, and the address of each table.
  ir_values parameters;
  ir_values tables;
};

/// A function that is applied to every lane of some vectors.
class vector_function {
 public:
  /// `original` may hold any operation.
  explicit vector_function(const graph::function& original);

  /// Writes its instructions in line, and returns its results.
  ir_values apply(ir_writer& ir, const environment& around, const ir_values& arguments) const;

  /// The same for several sets of arguments, with their instructions taking turns, so that the
  /// processor can work on one while another waits for a result.
  std::vector<ir_values> apply_interleaved(ir_writer& ir, const environment& around,
                                           std::span<const ir_values> arguments) const;

 private:
  graph::function lowered_;

  /// For each instruction, whether its lanes may differ.
  std::vector<bool> varies_;
};

}  // namespace fusile::cpu
