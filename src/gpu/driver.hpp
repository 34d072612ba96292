#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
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
  /// The multiprocessors, which AMD calls compute units. This default serves where a Vulkan driver
  /// does not tell.
  int multiprocessors = 64;

  /// How many threads each holds at once.
  int threads_per_multiprocessor = 2048;

  /// How many workgroups surely run side by side, and the most that one `driver::launch` takes.
  std::uint64_t parallel_groups = 8;
  std::uint64_t max_groups = INT32_MAX;

  /// Whether the system may reset the device for spending a few seconds on one submission.
  bool may_have_watchdog = false;

  /// Shared memory for one workgroup.
  std::size_t shared_bytes = 16384;

  /// The cache that `prefetch` fills, or 0 if that does nothing.
  std::size_t cache_bytes = 0;

  /// The most bytes of totals that a thread of a matrix product keeps in registers. At least 64. A
  /// thread holds half as many of a row that it goes over several times.
  std::size_t patch_bytes = 512;

  /// The 32-bit words of elements that a thread of a scan holds, and twice that if it totals runs.
  int scan_words = 32;

  /// The most keys that a thread of a radix sort takes. Longer runs of each digit make fuller
  /// writes: 20 took a tenth longer on an H100.
  int radix_keys = 28;

  /// The most rows that a thread of a merge sort takes. On an H100, 17 is 5% faster than 13 through
  /// CUDA, and 16% slower through Vulkan.
  int merge_rows = 13;

  /// The threads of a warp: consecutive ones that can exchange values directly. A power of two up
  /// to 32, and 1 where the device promises nothing.
  int warp_size = 1;

  /// Whether one of the hardware's subgroups may hold several warps.
  bool splits_subgroups = false;

  /// Whether a workgroup that has started keeps running while another waits for it.
  bool has_forward_progress = false;

  /// Whether `/` and `sqrt` round correctly, subnormal floats are kept, and the dialect has
  /// `floor`, `ceil`, `trunc` and `round_even`.
  bool conforms_to_ieee = false;

  /// Whether `mul_add` is known to round once.
  bool fuses_mul_add = false;

  /// Whether the dialect has accurate maths functions of its own.
  bool has_own_maths = false;

  /// Whether it has `half_to_float` and `float_to_half`, with IEEE 754's results.
  bool converts_halves = false;

  /// Without it, kernels compute f64 in software.
  bool has_f64 = true;

  /// Whether the dialect has cooperative matrices of f16, for warps of 32.
  bool has_matrix_units = false;

  /// Whether the dialect's `atomic_add_u64` may be used.
  bool has_u64_atomics = false;

  /// Whether the driver silently leaves a kernel's loops after about 65,535 turns in all.
  bool cuts_loops_short = false;

  /// Narrow warps mean a device with few registers, or a software one, which compiles slowly. Its
  /// scans and sorts give each thread only a few elements, whatever the sizes above.
  bool has_narrow_warps() const { return warp_size < 32; }

  /// The shared memory for the lines of a pass of an FFT, or for blocks of matrices. The rest is
  /// for what threads tell each other about those.
  std::size_t held_bytes() const {
    return std::bit_floor(std::min<std::size_t>(shared_bytes, 48 << 10) * 2 / 3);
  }

  /// With eight such lines side by side, a load uses all of a 32-byte sector.
  std::size_t strided_fourier_line_bytes() const { return held_bytes() / 8; }

  /// How many workgroups of a light kernel run at once.
  std::uint64_t resident_groups() const {
    return multiprocessors * (threads_per_multiprocessor / group_size);
  }

  friend bool operator==(const device_traits&, const device_traits&) = default;
};

/// `max_launch_words` words of pinned host memory that kernels write single numbers to. The host
/// sees them at the latest once it has waited for the queue.
struct host_mailbox {
  std::uint64_t* words;
  std::uint64_t address;
};

/// The end of some work that has been started. Safe from any thread.
class fence {
 public:
  fence() = default;
  fence(const fence&) = delete;
  fence& operator=(const fence&) = delete;
  virtual ~fence() = default;

  virtual bool is_passed() = 0;
  virtual void wait() = 0;
};

/// Queues the work of a vendor's library, and counts its launches.
using vendor_launch = std::function<void(const runtime::launch_arguments&)>;

/// What CUDA and Vulkan each supply: memory, a compiler and launches, and no algorithms.
/// docs/architecture.md describes the dialect that the prelude defines.
class driver : public runtime::queue, public runtime::compiler {
 public:
  /// Safe from any thread. They change only if `try_out` finds them wrong.
  virtual device_traits traits() const = 0;
  virtual host_mailbox mailbox() const = 0;

  /// The text that goes before a kernel to make it CUDA C++ or GLSL. It may turn on f64 only if
  /// `uses_f64`. Safe from any thread.
  virtual std::string prelude(const device_traits& assumed, bool uses_f64) const = 0;

  /// Flushes, and gives a fence after all work so far. A driver that runs nothing may give null.
  virtual std::shared_ptr<fence> end_of_work() {
    flush();
    return nullptr;
  }

  /// Whether a thread of the engine's own may queue its work. Nothing else must then order itself
  /// with that work, and the driver must outlive the program's static objects.
  virtual bool allows_background_launches() const { return false; }

  /// Whether `try_out` would launch the kernel.
  virtual bool needs_trial(const runtime::kernel& /*code*/) const { return false; }

  /// Comes before a kernel's first launch. If the device does not run it as the traits say, this
  /// corrects them for good and throws `runtime::outdated_preparation`.
  virtual void try_out(runtime::kernel& /*code*/) {}

  /// Queues from 1 to `max_groups` workgroups, which get `parameters` as their `struct Params`. If
  /// this throws `out_of_memory`, nothing was queued.
  virtual void launch(const runtime::kernel& code, std::uint64_t groups,
                      std::span<const std::uint64_t> parameters) = 0;

  /// Comes after `flush`, if the host is about to poll the mailbox and make no other call.
  virtual void prepare_to_poll() {}

  /// The clock by which launches are timed.
  virtual std::chrono::steady_clock::time_point now() const {
    return std::chrono::steady_clock::now();
  }

  /// What runs a `plan::library_call` on the vendor's library, if there is one that takes it. The
  /// step outlives the result. Safe from any thread.
  virtual vendor_launch prepare_vendor_call(const plan::step& /*planned*/) { return {}; }
};

/// An engine that runs steps through `device`.
std::unique_ptr<runtime::engine> make_engine(std::unique_ptr<driver> device);

}  // namespace fusile::gpu
