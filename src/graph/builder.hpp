#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

#include <fusile/scalar.hpp>

#include "graph/function.hpp"

namespace fusile::graph {

class builder;

/// The result of an instruction in a function under construction.
struct value {
  builder* owner = nullptr;
  std::uint32_t position = 0;

  dtype type() const;
};

using values = small_vector<value, 4>;

/// Writes a `function`. It checks types, and gives equal instructions one position.
class builder {
 public:
  builder() = default;
  builder(const builder&) = delete;
  builder& operator=(const builder&) = delete;

  /// Adds an argument after those so far.
  value argument(dtype type);
  values arguments(std::span<const dtype> types);

  value literal(scalar number);
  value parameter(dtype type, std::size_t number);
  value read(dtype type, std::size_t table, value index);
  void write(std::size_t table, value index, value element);
  void report(std::size_t table, value fault);

  /// A `load` or an atomic operation, whose first operand is the index.
  value access(op code, dtype type, std::size_t table, std::initializer_list<value> operands);

  /// An operation whose type follows from its operands.
  value apply(op code, std::span<const value> operands);
  value apply(op code, std::initializer_list<value> operands);

  /// An operation whose type is given, such as `cast`.
  value apply(op code, dtype type, std::span<const value> operands);
  value apply(op code, dtype type, std::initializer_list<value> operands);

  /// Opens a loop and returns its variables, which hold the final state once it is closed.
  values begin_loop(std::span<const value> initial);
  void loop_while(value condition);
  void end_loop(std::span<const value> next);

  /// Opens a branch's first arm, and then its second.
  void begin_if(value condition);
  void begin_else();
  /// Closes a branch, and returns the values of whichever arm is taken.
  values end_if(std::span<const value> if_true, std::span<const value> if_false);

  /// Gives the value for one instruction of an inlined function, whose operands are already values
  /// here. It is not asked about arguments and control flow.
  using rewriter = std::function<value(const instruction&, std::span<const value>)>;

  /// What an inlined function's parameters and table reads become. Without one of these, they keep
  /// their numbers.
  struct linkage {
    std::function<value(dtype, std::size_t number)> parameter;
    std::function<value(dtype, std::size_t table, value index)> read;
    /// The new number of a table that an effect uses.
    std::function<std::size_t(std::size_t table)> changed_table;
  };

  /// Copies `callee` into this function, and returns its results.
  values inline_function(const function& callee, std::span<const value> arguments,
                         const linkage& link = {});
  values rewrite_function(const function& callee, std::span<const value> arguments,
                          const rewriter& rewrite);

  /// For `linkage::parameter`: numbers the parameters from `first` on.
  auto parameters_from(std::size_t first) {
    return
        [this, first](dtype type, std::size_t number) { return parameter(type, first + number); };
  }

  /// Writes `line` again with other operands.
  value repeat(const instruction& line, std::span<const value> operands);

  const instruction& at(value result) const { return made_.body[result.position]; }

  /// The function with these results, less the instructions that they do not need.
  function finish(std::span<const value> results);
  function finish(std::initializer_list<value> results);

 private:
  struct open_region {
    /// A loop's variables, or a branch's condition.
    values heads;
    std::uint32_t begin;
  };

  /// Whether the instruction was made inside a loop or an arm that has closed.
  bool is_hidden(std::uint32_t position) const {
    return position < hidden_.size() && hidden_[position];
  }

  void hide_from(std::uint32_t position);
  value append(const instruction& line);
  value find_or_append(const instruction& line);
  std::uint32_t& slot_for(const instruction& line);

  function made_;

  /// Up to the end of the last loop or arm that has closed.
  std::vector<bool> hidden_;
  std::vector<open_region> regions_;

  /// An open-addressed set of positions plus one. Every call of an algorithm traces its function,
  /// so this avoids an allocation for each instruction.
  std::vector<std::uint32_t> slots_;
};

inline dtype value::type() const { return owner->at(*this).type; }

}  // namespace fusile::graph
