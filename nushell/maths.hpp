#pragma once

#include "command.hpp"

// Nushell's arithmetic and its element-wise `math` commands, on arrays of floats. The plugin's
// commands and operators share them with compiled closures.
namespace fusile::nu {

struct maths_options {
  bool in_degrees = false;
  std::optional<std::int64_t> precision;
  double base = 0;
};

struct maths_function {
  /// The word after `math`, and after `vulkan matrix`.
  const char* name;
  const char* meaning;
  std::initializer_list<parameter> parameters;
  array (*apply)(const array& x, const maths_options& options);

  /// Where Nushell's own command raises no error. Null if that is everywhere.
  array (*domain)(const array& x);

  /// For `help`.
  const char* sample_input;
  const char* sample_result;

  bool takes_base() const { return std::string_view(name) == "log"; }

  /// As a command of the plugin.
  outcome run(const call& made) const;
};

extern const std::initializer_list<maths_function> maths_functions;

/// Refuses the base of a logarithm unless it is positive.
double checked_base(double base, span at);

/// Refuses a number of decimals whose power of ten `type` cannot hold.
std::int64_t checked_precision(std::int64_t decimals, dtype type, span at);

/// Applies an operator that the protocol files under `Math`, such as `FloorDivide`, or returns
/// nothing if it is not one for numbers. A zero divisor gives an infinity or NaN.
std::optional<array> apply_arithmetic(std::string_view name, const array& a, const operand& b);

/// Likewise for `Comparison`. It is exact, and gives booleans.
std::optional<array> apply_comparison(std::string_view name, const array& a, const operand& b);

}  // namespace fusile::nu
