#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <vulkan/vulkan_core.h>

// What GPUs report of all that Fusile asks or must respect, from their drivers' source and from
// the output of vulkaninfo.
namespace fusile_test {

/// The float types, as bits of a set.
enum float_types : std::uint8_t { f16 = 1, f32 = 2, f64 = 4, all_floats = 7 };

struct pose {
  std::string_view name;
  std::string_view device;
  std::uint32_t vendor;
  VkDriverId driver;

  std::uint32_t lanes;
  /// Both are 0 without VK_EXT_subgroup_size_control.
  std::uint32_t min_lanes = 0;
  std::uint32_t max_lanes = 0;
  bool can_require_lanes = false;
  std::uint32_t max_subgroups = 0;

  std::uint32_t shared_bytes = 32768;
  std::uint32_t max_groups = 65535;
  std::uint32_t push_constant_bytes = 128;
  std::uint64_t allocation_bytes = 1ULL << 32U;
  std::uint64_t buffer_bytes = 1ULL << 32U;
  bool binds_sparsely = false;
  /// Whether the host reads the memory of arrays through its caches, so that nothing is staged.
  bool has_cached_memory = true;

  bool has_f64 = false;
  bool has_u64_atomics = false;
  std::uint8_t adds_atomically = 0;

  std::uint8_t keeps_subnormals = 0;
  std::uint8_t keeps_special_values = f16 | f32;
  std::uint8_t rounds_to_even = 0;
  VkShaderFloatControlsIndependence subnormal_widths = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  VkShaderFloatControlsIndependence rounding_widths = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;

  /// Given through VK_AMD_shader_core_properties2, unless it is 0.
  std::uint32_t compute_units = 0;
  bool is_portability_subset = false;
};

inline constexpr std::array poses{
    pose{.name = "intel",
         .device = "Intel Iris Xe",
         .vendor = 0x8086,
         .driver = VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA,
         .lanes = 32,
         .min_lanes = 8,
         .max_lanes = 32,
         .can_require_lanes = true,
         .max_subgroups = 64,
         .shared_bytes = 65536,
         .binds_sparsely = true,
         .has_u64_atomics = true,
         .keeps_subnormals = all_floats,
         .keeps_special_values = all_floats,
         .rounds_to_even = all_floats,
         .rounding_widths = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE},
    pose{.name = "amd",
         .device = "AMD Radeon 680M",
         .vendor = 0x1002,
         .driver = VK_DRIVER_ID_MESA_RADV,
         .lanes = 64,
         .min_lanes = 32,
         .max_lanes = 64,
         .can_require_lanes = true,
         .max_subgroups = UINT32_MAX,
         .shared_bytes = 65536,
         .max_groups = UINT32_MAX,
         .push_constant_bytes = 256,
         .allocation_bytes = 0xfffffffc,
         .buffer_bytes = 0xfffffffc,
         .binds_sparsely = true,
         .has_cached_memory = false,
         .has_f64 = true,
         .has_u64_atomics = true,
         .keeps_subnormals = all_floats,
         .keeps_special_values = all_floats,
         .rounds_to_even = all_floats,
         .subnormal_widths = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
         .rounding_widths = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
         .compute_units = 12},
    pose{.name = "apple",
         .device = "Apple M1",
         .vendor = 0x106b,
         .driver = VK_DRIVER_ID_MOLTENVK,
         .lanes = 32,
         .min_lanes = 4,
         .max_lanes = 32,
         .max_subgroups = 256,
         .max_groups = 1U << 30U,
         .push_constant_bytes = 4096,
         .allocation_bytes = 8ULL << 30U,
         .buffer_bytes = 8ULL << 30U,
         .adds_atomically = f32,
         .subnormal_widths = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
         .rounding_widths = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
         .is_portability_subset = true},
    pose{.name = "adreno",
         .device = "Qualcomm Adreno 740",
         .vendor = 0x5143,
         .driver = VK_DRIVER_ID_MESA_TURNIP,
         .lanes = 128,
         .min_lanes = 64,
         .max_lanes = 128,
         .can_require_lanes = true,
         .max_subgroups = 16,
         .push_constant_bytes = 256,
         .allocation_bytes = UINT32_MAX,
         .rounds_to_even = f16 | f32},

    // These two are made up. The first has a driver that is trusted to keep workgroups running, and
    // allocations so small that modest arrays need several.
    pose{.name = "sparse",
         .device = "a GPU with small allocations",
         .vendor = 0x10de,
         .driver = VK_DRIVER_ID_NVIDIA_PROPRIETARY,
         .lanes = 32,
         .min_lanes = 32,
         .max_lanes = 32,
         .can_require_lanes = true,
         .max_subgroups = 32,
         .allocation_bytes = 40 << 20,
         .buffer_bytes = 128 << 20,
         .binds_sparsely = true},
    pose{.name = "plain",
         .device = "a GPU with no optional feature",
         .vendor = 0x13b5,
         .driver = VK_DRIVER_ID_ARM_PROPRIETARY,
         .lanes = 32,
         .shared_bytes = 16384,
         .allocation_bytes = 40 << 20}};

}  // namespace fusile_test
