#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <fusile/detail/op.hpp>
#include <fusile/dtype.hpp>

namespace fusile::graph {

using detail::op;

/// The operand types that an operation is defined for.
enum class domain : std::uint8_t { any, numbers, floats, integers, bits };

/// How the result's type follows from the operands'.
enum class typing : std::uint8_t { same, boolean, given };

struct op_traits {
  op code;
  std::string_view name;
  int arity;
  domain takes;
  typing gives;

  /// Roughly the number of machine instructions, for deciding what to recompute or unroll.
  int cost;
};

/// Indexed by code.
extern const std::span<const op_traits> op_table;

inline const op_traits& traits(op code) { return op_table[static_cast<std::size_t>(code)]; }

/// Whether every back end implements `code` directly.
constexpr bool is_primitive(op code) { return code <= op::round_even; }

bool admits(domain takes, dtype type);

}  // namespace fusile::graph
