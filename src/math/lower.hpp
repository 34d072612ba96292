#pragma once

#include <functional>

#include "graph/function.hpp"

namespace fusile::math {

/// What a back end can do beyond the primitives.
struct target {
  /// Whether every float primitive gives IEEE 754's result. If not, `divide` and `sqrt` refine
  /// `raw_divide` and `raw_sqrt`, routines round to whole numbers, and subnormal arguments are read
  /// through their bits.
  bool conforms_to_ieee = true;

  /// Whether it has an accurate `code` of its own for operands of `type`. May be empty, for none.
  std::function<bool(graph::op code, dtype type)> has_own;

  /// Without it, an f64 is held as its u64 bits and computed in software.
  bool has_f64 = true;

  /// Whether `mul_add` is known to round once.
  bool fuses_mul_add = false;

  bool emulates(dtype type) const { return type == f64 && !has_f64; }

  /// Whether the primitives of this type give IEEE 754's results, as those in software do.
  bool is_exact(dtype type) const { return conforms_to_ieee || emulates(type); }
};

/// Whether it is one of the two conversions between f16 and f32, which most hardware has.
constexpr bool converts_half(graph::op code, dtype operand) {
  return code == graph::op::half_to_float || (code == graph::op::float_to_half && operand == f32);
}

/// The type in which a lowered function holds `type`: an f16 or bf16 is its u16 bits.
constexpr dtype lowered_type(dtype type) { return detail::traits_of_dtype(type).storage; }

/// `original` with only primitives and the target's own operations, and with `lowered_type` for
/// each argument, parameter, table and result. Parameters and tables keep their numbers. It uses
/// f64 only where `original` does, and u64 in its place if the device has none.
graph::function lower(const graph::function& original, const target& device);

}  // namespace fusile::math
