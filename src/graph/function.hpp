#pragma once

#include <array>
#include <cstdint>
#include <span>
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
///   write       Stores its second operand at such an index. Writes happen in their order.
///   load        A `read` of a table that the function also writes, and so keeps its place.
///   atomic_add  Changes the element at such an index, and gives what it was. Takes u32, u64, f32
///               and f64. `atomic_min` and `atomic_max` take i32 and u32. `compare_exchange` takes
///               u32 and u64, and stores its third operand if the element equals the second.
///   report      Sends a u64 fault to the status word in table number `immediate`, unless it is 0.
///
/// A loop is a run of `variable`s, each starting as its operand, and then
///
///   loop_begin  ...  loop_while(condition)  ...  loop_next(variable, value) for each  loop_end
///
/// It leaves at `loop_while` once the condition is false. No `loop_next` value is itself a
/// variable, so they may be assigned in any order. Only the variables outlive the loop. A branch is
///
///   if_begin(condition)  ...  if_else  ...  if_end  phi(condition, first value, second value) ...
///
/// Only the `phi`s may use values of its two arms. The arm that is not taken touches no memory and
/// runs no loop, so a `read` inside one is a masked load.
struct instruction {
  op code = op::literal;
  dtype type = boolean;
  std::array<std::uint32_t, max_operands> operands{};
  std::uint64_t immediate = 0;

  std::span<const std::uint32_t> used_operands() const {
    return std::span(operands).first(traits(code).arity);
  }

  friend bool operator==(const instruction&, const instruction&) = default;
};

/// A function from a tuple of elements to a tuple of elements, in single-assignment form.
/// Traced lambdas, reduction operators and the fused body of a kernel are all of this type.
struct function {
  dtypes arguments;
  std::vector<instruction> body;

  /// Positions in `body`.
  small_vector<std::uint32_t, 2> results;

  dtypes result_types() const;

  /// The sum of its operations' costs.
  int cost() const;
  /// The part of that which computes f64.
  int f64_cost() const;

  bool uses(op code) const;
  bool uses(dtype type) const;
  /// Whether some operation has this flag.
  bool uses(op_flags::flag wanted) const;
  /// Whether it may round a float, so that a reduction by it depends on the order of the elements.
  bool rounds() const;
};

/// Appends words that only an equal function gives.
void append_structure(const function& code, std::vector<std::uint64_t>& words);

/// One instruction a line, each behind `indent`.
std::string to_string(const function& printed, std::string_view indent = "");

}  // namespace fusile::graph
