#pragma once

#include <initializer_list>

#include "call.hpp"

// The table of commands: what `help` shows of each, and what it does.
namespace fusile::nu {

enum class role : std::uint8_t { required, optional, rest, flag };

struct parameter {
  role is;
  const char* name;

  /// Nushell's name for the syntax of the value. Null makes a flag a switch.
  const char* syntax;
  const char* description;
  char letter = 0;
};

struct example {
  const char* description;

  /// `@` stands for the words `vulkan matrix`.
  const char* source;

  /// A number, or nested lists of floats with spaces between them. Null if it varies.
  const char* result = nullptr;
};

/// The types of a command's input and output. Nushell's `let` holds a command to them.
enum class flow : std::uint8_t {
  nothing_to_matrix,
  nothing_to_any,
  any_to_matrix,
  matrix_to_matrix,
  matrix_to_any,
};

struct command {
  /// The words after `vulkan matrix`.
  const char* name;
  const char* description;

  /// With spaces between them.
  const char* search_terms;
  flow types;
  std::initializer_list<parameter> parameters;
  std::initializer_list<example> examples;
  outcome (*run)(const call&);
};

using command_family = std::initializer_list<command>;

extern const command_family arithmetic_commands;
extern const command_family arrangement_commands;
extern const command_family conversion_commands;
extern const command_family creation_commands;
extern const command_family file_commands;
extern const command_family linear_algebra_commands;
extern const command_family reduction_commands;
extern const command_family series_commands;
extern const command_family session_commands;
extern const command_family table_commands;

inline constexpr parameter device_flag{
    role::flag, "device", "String",
    "An id from `vulkan matrix devices`; by default FUSILE_DEVICE, or else the best", 'd'};
inline constexpr parameter dtype_flag{role::flag, "dtype", "String", "f64, the default, or f32"};
inline constexpr parameter round_flag{role::flag, "round", nullptr,
                                      "Round integers that the dtype cannot hold exactly"};
inline constexpr parameter sample_flag{role::flag, "sample", nullptr, "Divide by n - 1, not n",
                                       's'};
inline constexpr parameter skip_nan_flag{role::flag, "skip-nan", nullptr,
                                         "Leave out the elements that are NaN"};
inline constexpr parameter reverse_flag{role::flag, "reverse", nullptr, "Put the largest first",
                                        'r'};

/// Every command, as Nushell registers it.
item signatures();

outcome run_command(std::string_view name, const call& made);

}  // namespace fusile::nu
