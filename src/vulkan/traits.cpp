#include "vulkan/traits.hpp"

#include <algorithm>

namespace fusile::vulkan {
namespace {

constexpr std::uint32_t intel = 0x8086;

/// Vulkan does not tell how many registers a thread has. These choices affect speed and the order
/// of float sums, and any of them is right on any device.
void fit_registers(std::uint32_t vendor, gpu::device_traits& traits) {
  if (vendor == intel) traits.patch_bytes = 64;
}

}  // namespace

gpu::device_traits traits_of(const adapter& device) {
  const int lanes = static_cast<int>(device.subgroups.size);
  gpu::device_traits traits{.max_groups = device.properties.limits.maxComputeWorkGroupCount[0],
                            // Vulkan does not tell.
                            .may_have_watchdog = true,
                            .shared_bytes = device.properties.limits.maxComputeSharedMemorySize,
                            .warp_size = std::min(lanes, 32),
                            .splits_subgroups = lanes > 32,
                            // Only kernels that use warps get the trial that confirms this.
                            .has_forward_progress = device.quirks.has_forward_progress && lanes > 1,
                            .fuses_mul_add = device.quirks.fuses_mul_add,
                            .converts_halves = device.converts_halves,
                            .has_f64 = device.has_f64,
                            .has_matrix_units = device.has_matrix_units,
                            .has_u64_atomics = device.atomics.has_u64,
                            .cuts_loops_short = device.quirks.cuts_loops_short};
  if (device.multiprocessors) {
    traits.multiprocessors = *device.multiprocessors;
    traits.parallel_groups = *device.multiprocessors;
  }
  fit_registers(device.properties.vendorID, traits);
  return traits;
}

}  // namespace fusile::vulkan
