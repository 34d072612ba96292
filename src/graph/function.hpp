#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <fusile/detail/lists.hpp>

#include "graph/op_table.hpp"

namespace fusile {
using detail::dtypes;
using detail::scalars;
using detail::small_vector;
}  // namespace fusile

namespace fusile::graph {

inline constexpr std::size_t max_operands = 3;

/// One operation of a `function`. Its operands are the positions of earlier instructions.
///
///   literal     `immediate` holds the bits, which become part of the kernel.
///   argument    The function's argument number `immediate`.
///   parameter   Scalar number `immediate`, which is passed at launch and so compiles nothing.
///   read        The element of table number `immediate` at an i64 index that is in range.
///
/// A loop is a run of `variable`s, each starting as its operand, and then
///
///   loop_begin  ...  loop_while(condition)  ...  loop_next(variable, value) for each  loop_end
///
/// It leaves at `loop_while` once the condition is false. No `loop_next` value is itself a
/// variable, so they may be assigned in any order. Only the variables outlive the loop.
struct instruction {
  op code = op::literal;
  dtype type = boolean;
  std::array<std::uint32_t, max_operands> operands{};
  std::uint64_t immediate = 0;

  friend bool operator==(const instruction&, const instruction&) = default;
};

/// A pure function from a tuple of elements to a tuple of elements, in single-assignment form.
/// Traced lambdas, reduction operators and the fused body of a kernel are all of this type.
struct function {
  dtypes arguments;
  std::vector<instruction> body;

  /// Positions in `body`.
  small_vector<std::uint32_t, 2> results;

  dtypes result_types() const;

  /// The sum of its operations' costs.
  int cost() const;

  bool uses(op code) const;
  bool uses(dtype type) const;
};

/// Appends words that only an equal function gives.
void append_structure(const function& code, std::vector<std::uint64_t>& words);

/// One instruction a line, each behind `indent`.
std::string to_string(const function& printed, std::string_view indent = "");

}  // namespace fusile::graph
