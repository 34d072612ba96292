#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Reads a compiled kernel, and adds to it the demands on arithmetic that GLSL cannot state.
namespace fusile::vulkan {

/// What a kernel may ask of float arithmetic. The values are those of SPIR-V's execution modes.
enum class float_rule : std::uint32_t {
  keep_subnormals = 4459,
  keep_signed_zero_infinity_and_nan = 4461,
  round_to_nearest_even = 4462,
};

inline constexpr int float_rule_count = 3;

/// A rule for the floats of one width.
struct float_mode {
  float_rule rule;
  std::uint32_t bits;

  friend bool operator==(const float_mode&, const float_mode&) = default;
};

/// Makes the entry point of `module` ask for `modes`.
void add_float_modes(std::vector<std::uint32_t>& module, std::span<const float_mode> modes);

/// Marks every conversion to or from a float as exact. Without that, Mesa 26 drops the rounding in
/// f64(f32(x)), and `precise` does not reach conversions.
void keep_conversions(std::vector<std::uint32_t>& module);

/// Whether `module` declares that it uses subgroups.
bool uses_subgroups(std::span<const std::uint32_t> module);

}  // namespace fusile::vulkan
