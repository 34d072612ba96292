#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cpu/tile.hpp"

namespace fusile::cpu {

/// A value in LLVM IR. It formats as an operand: its type, then its name.
struct ir_value {
  std::string type;
  std::string name;
};

using ir_values = std::vector<ir_value>;

/// An i64 constant.
ir_value integer(std::int64_t number);

/// Mutable local values. LLVM turns them into registers.
struct variables {
  ir_values slots;
  std::vector<std::string> types;
};

/// Writes a module of LLVM IR as text, in the syntax that all versions from 15 on accept.
class ir_writer {
 public:
  /// With one lane, "vectors" are plain scalars. They can be computed with and loaded as
  /// broadcasts, but not shuffled, gathered or masked.
  explicit ir_writer(std::int64_t lanes = lane_count) : lanes_(lanes) {}

  std::int64_t lanes() const { return lanes_; }

  /// Writes an exported function that returns nothing.
  void define(std::string_view name, const std::vector<std::string>& parameter_types,
              const std::function<void(const ir_values&)>& write_body);

  /// The whole module.
  std::string text() const;

  /// Writes an instruction that has no result.
  template <class... Args>
  void perform(fmt::format_string<Args...> instruction, Args&&... args) {
    body_ += "  " + fmt::format(instruction, std::forward<Args>(args)...) + '\n';
  }

  /// Writes an instruction whose result is of `type`.
  template <class... Args>
  ir_value let(const std::string& type, fmt::format_string<Args...> instruction, Args&&... args) {
    return name_result(type, fmt::format(instruction, std::forward<Args>(args)...));
  }

  ir_value binary(std::string_view opcode, const ir_value& a, const ir_value& b);
  ir_value convert(std::string_view opcode, const ir_value& from, const std::string& type);
  ir_value select(const ir_value& condition, const ir_value& if_true, const ir_value& if_false);
  ir_value advance(const ir_value& pointer, const ir_value& bytes);
  ir_value load(const std::string& type, const ir_value& pointer, std::size_t byte_offset);
  void store(const ir_value& value, const ir_value& pointer, std::size_t byte_offset);

  /// Calls an intrinsic, and declares it.
  ir_value call_intrinsic(const std::string& type, const std::string& intrinsic,
                          const ir_values& arguments);

  variables declare(std::span<const ir_value> initial);
  ir_values get(const variables& held);
  void set(const variables& held, std::span<const ir_value> values);

  std::string new_label();
  void start_block(const std::string& label);
  void jump(const std::string& label);
  void branch(const ir_value& condition, const std::string& if_true, const std::string& if_false);

  /// The results of whichever alternative `condition` picks. The other does not run.
  ir_values choose(const ir_value& condition, const std::function<ir_values()>& if_true,
                   const std::function<ir_values()>& if_false);

  void when(const ir_value& condition, const std::function<void()>& write_body);

  /// A loop over an i64 from `first` to below `last`.
  void count(const ir_value& first, const ir_value& last, std::int64_t step,
             const std::function<void(const ir_value&)>& write_body);

 private:
  ir_value name_result(const std::string& type, const std::string& instruction);
  std::string new_name();

  std::int64_t lanes_;
  std::string functions_;
  std::set<std::string> declarations_;
  std::string slots_;
  std::string body_;
  int names_ = 0;
};

}  // namespace fusile::cpu

template <>
struct fmt::formatter<fusile::cpu::ir_value> : fmt::formatter<std::string> {
  auto format(const fusile::cpu::ir_value& value, fmt::format_context& context) const {
    return fmt::formatter<std::string>::format(value.type + ' ' + value.name, context);
  }
};
