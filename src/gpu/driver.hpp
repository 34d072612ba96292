#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>

#include "runtime/backend.hpp"
#include "runtime/kernel_cache.hpp"

namespace fusile::gpu {

/// The threads in every workgroup.
inline constexpr int group_size = 256;

/// The most 64-bit words of parameters in one launch.
inline constexpr std::size_t max_launch_words = 512;

/// What kernels must know of a device.
struct device_traits {
  /// Shared memory for one workgroup.
  std::size_t shared_bytes = 16384;

  /// The cache that `prefetch` fills, or 0 if that does nothing.
  std::size_t cache_bytes = 0;

  /// The most rows that a thread of a merge sort takes. On an H100, 17 is 5% faster than 13 through
  /// CUDA, and 16% slower through Vulkan.
  int merge_rows = 13;

  /// The threads of a warp: consecutive ones that can exchange values directly. A power of two up
  /// to 32, and 1 where the device promises nothing.
  int warp_size = 1;

  /// Whether a workgroup that has started keeps running while another waits for it.
  bool has_forward_progress = false;

  /// Whether `/` and `sqrt` round correctly, subnormal floats are kept, and the dialect has
  /// `floor`, `ceil`, `trunc` and `round_even`.
  bool conforms_to_ieee = false;

  /// Whether the dialect has accurate maths functions and f16 conversions of its own.
  bool has_own_maths = false;

  /// Whether the driver silently leaves a kernel's loops after about 65,535 turns in all.
  bool cuts_loops_short = false;

  /// Narrow warps mean a software device, which compiles slowly and has few threads.
  bool has_narrow_warps() const { return warp_size < 32; }
};

/// What `load` throws when a kernel shows that the device is not as its traits and prelude say. The
/// driver has corrected them, for good, so the step must be started again.
struct traits_corrected : std::exception {};

/// `max_launch_words` words of host memory that kernels write to directly. The host sees them at
/// the latest once it has waited for the queue.
struct host_window {
  std::uint64_t* words;
  std::uint64_t address;
};

/// What CUDA and Vulkan each supply: memory, a compiler and launches, and no algorithms.
/// docs/architecture.md describes the dialect that the prelude defines.
class driver : public runtime::queue, public runtime::compiler {
 public:
  virtual const device_traits& traits() const = 0;

  virtual host_window window() const = 0;

  /// The text that goes before a kernel to make it CUDA C++ or GLSL. It may turn on f64 only if
  /// `uses_f64`.
  virtual std::string prelude(bool uses_f64) const = 0;

  /// Queues the zeroing of `bytes`, a multiple of 4, from a place that is one too.
  virtual void clear(runtime::location start, std::uint64_t bytes) = 0;

  /// Queues at least `groups` workgroups, which get `parameters` as their `struct Params`. A grid
  /// that has to be folded into several dimensions may have more. If this throws `out_of_memory`,
  /// nothing was queued.
  virtual void launch(const runtime::kernel& code, std::uint64_t groups,
                      std::span<const std::uint64_t> parameters) = 0;

  /// Queues a `plan::product` on the vendor's library, if there is one that takes it.
  virtual bool multiply(const plan::step& /*planned*/, const runtime::bindings& /*buffers*/) {
    return false;
  }
};

/// An engine that runs steps through `device`.
std::unique_ptr<runtime::engine> make_engine(std::unique_ptr<driver> device);

}  // namespace fusile::gpu
