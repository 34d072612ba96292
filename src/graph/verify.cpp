#include "graph/verify.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace fusile::graph {
namespace {

/// Reads a function from first to last, by recursive descent.
class verifier {
 public:
  explicit verifier(const function& code) : code_(code), is_in_scope_(code.body.size()) {}

  void check_function() {
    check_block();
    require(position_ == code_.body.size(), "it belongs to no open loop or branch");
    for (const std::uint32_t result : code_.results) {
      require(result < position_ && is_in_scope_[result], "a result is not in scope");
    }
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (holds) return;
    fail("a malformed function, which is a bug in Fusile: at instruction {}, {}\n{}", position_,
         problem, to_string(code_, "  "));
  }

  bool is_next(op code) const {
    return position_ < code_.body.size() && code_.body[position_].code == code;
  }

  /// Checks the next instruction, which must be a `code`, and moves past it.
  const instruction& take(op code) {
    require(is_next(code), fmt::format("{} is missing", traits(code).name));
    const instruction& line = code_.body[position_];
    for (const std::uint32_t operand : line.used_operands()) {
      require(operand < position_ && is_in_scope_[operand], "an operand is not in scope");
    }
    check_types(line);
    is_in_scope_[position_++] = traits(code).gives != typing::nothing;
    return line;
  }

  void check_types(const instruction& line) const {
    if (line.code == op::argument) {
      require(
          line.immediate < code_.arguments.size() && code_.arguments[line.immediate] == line.type,
          "the function has no such argument");
    }
    std::span<const std::uint32_t> alike = line.used_operands();
    if (const std::optional<dtype> wanted = first_operand_type(line.code)) {
      require(code_.body[alike.front()].type == *wanted, "the first operand has the wrong type");
      alike = alike.subspan(1);
    }
    if (alike.empty()) return;

    const op_traits& row = traits(line.code);
    const dtype type = code_.body[alike.front()].type;
    for (const std::uint32_t operand : alike) {
      require(code_.body[operand].type == type, "the operands differ in type");
    }
    require(admits(row.takes, type), "the operation is not defined for its operands");
    require(row.gives != typing::same || line.type == type, "the result has the wrong type");
    require(row.gives != typing::boolean || line.type == boolean, "the result is no boolean");
  }

  /// Stops before the first instruction that continues or ends an enclosing region.
  void check_block() {
    while (position_ < code_.body.size()) {
      const op code = code_.body[position_].code;
      if (code == op::variable || code == op::loop_begin) {
        check_loop();
      } else if (code == op::if_begin) {
        check_branch();
      } else if (has_flag(code, op_flags::control_flow)) {
        return;
      } else {
        take(code);
      }
    }
  }

  void check_loop() {
    const std::size_t first = position_;
    while (is_next(op::variable)) take(op::variable);
    const std::size_t begin = position_;
    take(op::loop_begin);
    check_block();
    take(op::loop_while);
    check_block();
    for (std::size_t variable = first; variable < begin; ++variable) {
      const instruction& next = take(op::loop_next);
      require(next.operands[0] == variable, "the variables were not assigned in their order");
      require(code_.body[next.operands[1]].code != op::variable, "a variable was assigned another");
    }
    take(op::loop_end);
    end_scope(begin, position_);
  }

  void check_branch() {
    const std::size_t begin = position_;
    const std::uint32_t condition = take(op::if_begin).operands[0];
    check_block();
    const std::size_t middle = position_;
    const std::vector<bool> after_first_arm = is_in_scope_;
    end_scope(begin, middle);
    take(op::if_else);
    check_block();
    take(op::if_end);

    const std::size_t end = position_;
    for (; is_next(op::phi); ++position_) {
      const instruction& line = code_.body[position_];
      const auto [own_condition, first, second] = line.operands;
      require(own_condition == condition, "a phi has another condition than its branch");
      require(first < middle && after_first_arm[first] && second < end && is_in_scope_[second],
              "a phi's value is not in scope at the end of its arm");
      check_types(line);
      is_in_scope_[position_] = true;
    }
    end_scope(middle, end);
  }

  void end_scope(std::size_t first, std::size_t end) {
    std::fill(is_in_scope_.begin() + first, is_in_scope_.begin() + end, false);
  }

  const function& code_;
  std::vector<bool> is_in_scope_;
  std::size_t position_ = 0;
};

}  // namespace

void verify(const function& code) { verifier(code).check_function(); }

}  // namespace fusile::graph
