#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpu/driver.hpp"
#include "runtime/backend.hpp"
#include "vulkan/api.hpp"
#include "vulkan/spirv.hpp"

namespace fusile::vulkan {

/// Where a driver needs other treatment than the specification suggests.
struct workarounds {
  bool cuts_loops_short = false;
  bool has_forward_progress = false;
  bool fuses_mul_add = false;
  bool never_poll = false;
  bool repeats_device_uuids = false;
  bool slows_when_idle = false;
};

/// The subgroups in which a kernel that uses warps runs. They are always full.
struct subgroup_choice {
  /// 1 if the driver promises nothing, so that no kernel uses subgroups.
  std::uint32_t size = 1;

  /// Whether a pipeline can ask for that size. If not, it is the only one that the driver gives.
  bool is_required = false;
};

/// A physical device that can run kernels, and all that Fusile asks about it.
struct adapter {
  vk::raii::PhysicalDevice handle;
  vk::PhysicalDeviceProperties properties;
  vk::PhysicalDeviceMemoryProperties memory;

  /// Its name and version.
  std::string driver;

  std::array<std::uint8_t, VK_UUID_SIZE> uuid{};
  std::uint32_t queue_family = 0;

  /// A family that only copies, and so does that beside the kernels, and how many of its queues are
  /// opened: one for each direction if there are two.
  std::optional<std::uint32_t> copy_family;
  std::uint32_t copy_queues = 0;

  /// Whether the instance has VK_EXT_debug_utils, and whether a debugger or a layer is attached.
  bool has_labels = false;
  bool has_tools = false;

  /// Whether it is opened with a second queue of `queue_family`, for an `idle_guard`.
  bool needs_spare_queue = false;

  std::uint64_t max_allocation_bytes = 0;

  /// This is more than one allocation only if a `sparse_family` can bind several to a buffer.
  std::uint64_t max_buffer_bytes = 0;
  std::optional<std::uint32_t> sparse_family;

  /// Only vendors' extensions tell.
  std::optional<int> multiprocessors;
  subgroup_choice subgroups;

  bool has_f64 = false;
  bool converts_halves = false;
  bool has_matrix_units = false;
  runtime::atomic_support atomics;
  std::vector<float_mode> float_modes;
  workarounds quirks;

  /// The size of the heap that holds arrays.
  std::uint64_t device_bytes() const;

  /// Whether the driver leaves itself free to flush f32 or f64 subnormals to zero.
  bool flushes_subnormals() const;

  /// A logical device with a queue of each family above, and every feature that kernels use.
  vk::raii::Device create_device() const;
};

/// Throws `error`, naming what the device lacks, if it cannot run kernels.
adapter examine(const vk::raii::PhysicalDevice& device);

}  // namespace fusile::vulkan
