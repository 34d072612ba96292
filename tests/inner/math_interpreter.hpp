#pragma once

#include <span>
#include <string>
#include <vector>

#include <fusile/scalar.hpp>

#include "graph/function.hpp"

namespace fusile::math::testing {

/// The ways in which devices' floats differ.
struct float_mode {
  std::string_view name;
  bool fuses = true;

  /// Quotients are off by up to 2.5 ULP and roots by up to 2, as Vulkan allows. The primitives that
  /// round to whole numbers are refused, as drivers get them wrong.
  bool is_sloppy = false;

  /// Arithmetic takes and gives subnormal floats as zero.
  bool flushes = false;

  /// A quotient is a product with the divisor's reciprocal, which is off by up to 1 ULP, and may
  /// itself overflow or be subnormal.
  bool uses_reciprocal = false;

  bool has_f64 = true;
};

inline constexpr float_mode exact_mode{"exact"};
inline constexpr float_mode emulated_mode{
    .name = "emulated", .fuses = false, .is_sloppy = true, .flushes = true, .has_f64 = false};
inline constexpr std::array all_modes{
    exact_mode,
    float_mode{.name = "unfused", .fuses = false},
    float_mode{.name = "sloppy_unflushed", .is_sloppy = true},
    float_mode{.name = "reciprocal", .is_sloppy = true, .uses_reciprocal = true},
    float_mode{
        .name = "reciprocal_unfused", .fuses = false, .is_sloppy = true, .uses_reciprocal = true},
    emulated_mode,
    float_mode{.name = "sloppy", .is_sloppy = true, .flushes = true},
    float_mode{.name = "sloppy_unfused", .fuses = false, .is_sloppy = true, .flushes = true}};

/// The function that applies `code` to its arguments. `result` is for the conversions.
graph::function single_operation(graph::op code, dtype operands);
graph::function single_operation(graph::op code, dtype operands, dtype result);

/// Lowers a function and runs it. Throws if it meets anything but a primitive, or a primitive
/// outside its contract, such as a zero divisor.
class interpreter {
 public:
  explicit interpreter(const graph::function& original, float_mode mode = exact_mode);

  /// Gives the first result.
  scalar operator()(std::span<const scalar> arguments);
  scalar operator()(scalar x) { return (*this)(std::array{x}); }
  scalar operator()(scalar a, scalar b) { return (*this)(std::array{a, b}); }

  /// A result of the last run, in the original function's type.
  scalar result(std::size_t number) const;

  /// The instructions that the last run executed, less those that cost nothing.
  int executed() const { return executed_; }

 private:
  std::uint64_t compute(const graph::instruction& line) const;

  float_mode mode_;
  fusile::dtypes result_types_;
  graph::function lowered_;
  std::vector<std::uint64_t> registers_;
  int executed_ = 0;
};

}  // namespace fusile::math::testing
