#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <fusile/detail/op.hpp>
#include <fusile/dtype.hpp>

namespace fusile::graph {

using detail::op;

/// The operand types that an operation is defined for. `bits` are integers and booleans.
enum class domain : std::uint8_t { any, numbers, floats, integers, bits };

/// How the result's type follows from the operands'.
enum class typing : std::uint8_t { same, boolean, given, nothing };

namespace op_flags {
enum flag : std::uint16_t {
  none = 0,
  /// Every back end implements it directly.
  primitive = 1 << 0,
  /// A primitive only on a device whose floats follow IEEE 754.
  needs_ieee = 1 << 1,
  /// It is part of the structure of a loop or a branch.
  control_flow = 1 << 2,
  /// It changes memory, so it is never dropped, merged or moved.
  has_effect = 1 << 3,
  /// Its `immediate` is the number of a table.
  uses_table = 1 << 4,
  /// It never rounds a float.
  exact = 1 << 5,
  /// CUDA has an accurate function of this name for floats.
  in_cuda = 1 << 6,
  /// It gives a subnormal argument back unchanged.
  identity_near_zero = 1 << 7,
};
}  // namespace op_flags

struct op_traits {
  std::string_view name;
  int arity;
  domain takes;
  typing gives;
  /// Roughly the number of machine instructions, for deciding what to recompute or unroll.
  int cost;
  unsigned flags;
};

/// Indexed by code.
inline constexpr auto op_table = [] {
  using namespace op_flags;
  return std::array{
#define FUSILE_OPERATION(name, arity, takes, gives, cost, flags) \
  op_traits{#name, arity, domain::takes, typing::gives, cost, flags},
#include <fusile/detail/operations.inc>
  };
}();

constexpr const op_traits& traits(op code) { return op_table[static_cast<std::size_t>(code)]; }

constexpr bool has_flag(op code, op_flags::flag wanted) {
  return (traits(code).flags & wanted) != 0;
}

/// The cost of an operation that gives `type` if it computes an f64, and 0 if it only moves one.
constexpr int f64_cost(op code, dtype type) {
  constexpr unsigned only_move = op_flags::exact | op_flags::uses_table | op_flags::control_flow;
  return type == f64 && (traits(code).flags & only_move) == 0 ? traits(code).cost : 0;
}

/// The type of the first operand, for the operations that fix it apart from the others.
constexpr std::optional<dtype> first_operand_type(op code) {
  switch (code) {
    case op::select:
    case op::phi:
    case op::if_begin:
    case op::loop_while: return boolean;
    case op::read:
    case op::write:
    case op::load:
    case op::atomic_add:
    case op::atomic_min:
    case op::atomic_max:
    case op::compare_exchange: return i64;
    case op::report: return u64;
    default: return {};
  }
}

constexpr bool admits(domain takes, dtype type) {
  switch (takes) {
    case domain::numbers: return type != boolean;
    case domain::floats: return is_float(type);
    case domain::integers: return is_integer(type);
    case domain::bits: return is_integer(type) || type == boolean;
    case domain::any: break;
  }
  return true;
}

}  // namespace fusile::graph
