#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <fusile/device.hpp>

#include "plan/step.hpp"
#include "runtime/kernel_cache.hpp"

// What the runtime asks of a back end.
namespace fusile::runtime {

class memory_pool;

/// Device memory, freed on destruction. The runtime waits for the device before it destroys one.
class allocation {
 public:
  allocation() = default;
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  virtual ~allocation() = default;

  /// What a kernel uses to reach it. A multiple of 64.
  virtual std::uint64_t address() const = 0;
};

/// A place in an allocation.
struct location {
  const allocation* memory = nullptr;
  std::uint64_t offset = 0;

  std::uint64_t address() const { return memory->address() + offset; }
};

/// A device's memory and its one queue. Work runs in the order of the calls, and each piece sees
/// all that earlier ones wrote. Calls come from any thread, but one at a time.
class queue {
 public:
  queue() = default;
  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  virtual ~queue() = default;

  /// Null if the device has no room.
  virtual std::unique_ptr<allocation> allocate(std::uint64_t bytes) = 0;

  /// The caller may reuse `bytes` on return.
  virtual void upload(location destination, std::span<const std::byte> bytes) = 0;

  /// Waits until `bytes` is filled.
  virtual void download(location source, std::span<std::byte> bytes) = 0;

  /// Queues the zeroing of `bytes`, a multiple of 4, from a place that is one too.
  virtual void clear(location start, std::uint64_t bytes) = 0;

  /// Starts any work that was held back to be sent in a batch.
  virtual void flush() = 0;

  /// Waits for all work.
  virtual void wait() = 0;
};

/// All that changes from one launch of a step to the next.
struct launch_arguments {
  std::uint64_t value(plan::value_ref wanted) const { return values[wanted.number]; }

  /// That of the buffer's first element, which is a multiple of 64.
  std::uint64_t address(const plan::buffer_ref& buffer) const { return addresses[buffer.number]; }

  std::span<const std::uint64_t> values;
  std::span<const std::uint64_t> addresses;
  /// One place for each of `prepared_step::scratch_bytes`.
  std::span<const location> scratch;
  /// For giving up its reserve, if the driver runs out of memory.
  memory_pool& pool;
};

/// A step with all its choices made and its kernels asked for. It can be launched many times.
class prepared_step {
 public:
  prepared_step() = default;
  prepared_step(const prepared_step&) = delete;
  prepared_step& operator=(const prepared_step&) = delete;
  virtual ~prepared_step() = default;

  /// Starts the work and counts its launches, under the device's lock and once the kernels are
  /// ready. An output may share its memory with a source, so any other error than `device_lost`
  /// must come before the first write.
  virtual void launch(const launch_arguments& arguments) = 0;

  /// Asks for scratch memory at each launch, and returns its number.
  std::size_t add_scratch(std::uint64_t bytes) {
    scratch_bytes.push_back(bytes);
    return scratch_bytes.size() - 1;
  }

  std::vector<kernel_future> kernels;
  std::vector<std::uint64_t> scratch_bytes;
  /// The outputs that are single numbers and that a launch sends to the host mailbox too, which
  /// spares a transfer.
  std::vector<plan::buffer_ref> mailed;
};

/// What a launch throws, before it writes anything, if the device turns out not to be as it was
/// thought to be. The step must be prepared again.
struct outdated_preparation : std::exception {};

/// An open device.
class engine {
 public:
  engine() = default;
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  virtual ~engine() = default;

  virtual runtime::queue& queue() = 0;

  /// Any thread may call this at any time, without the device's lock.
  virtual std::unique_ptr<prepared_step> prepare(const plan::step& planned, plan::alignment aligned,
                                                 kernel_cache& kernels) = 0;

  /// Whether a step with a traced loop may throw after it has written its outputs.
  virtual bool may_fail_after_writing() const { return false; }

  /// Waits for the bits of one of the outputs that the last launch mailed. The step may still be
  /// running afterwards.
  virtual std::uint64_t await_mail(std::size_t /*number*/) { return 0; }
};

/// The instructions for each element past which a kernel gains nothing by fusing more turns of a
/// loop: its time then goes to arithmetic, and no longer to memory or launches.
inline constexpr int unrolled_on_gpu = 512;
inline constexpr int unrolled_on_cpu = 128;

/// The atomic operations that a device has beyond those on integers of 32 bits.
struct atomic_support {
  bool has_u64 = true;
  bool adds_f32 = true;
  bool adds_f64 = true;
};

/// A device that a back end found. Finding is cheap; `open` is called on first use.
struct found_device {
  std::string id;
  std::string name;
  std::string api;
  std::uint64_t memory = 0;
  /// How many parts of the device work side by side. Work is cut to suit it, so it decides the last
  /// bits of float sums, and must be the same in every process.
  int multiprocessors = 1;
  int unrolled_instructions = unrolled_on_gpu;
  /// The room for sorting one row; see `plan::sorted_row_bytes`.
  std::size_t row_sort_bytes = 16 << 10;
  /// The longest line that one pass of an FFT takes, if its elements are next to each other and if
  /// they are not.
  std::size_t fourier_line_bytes = 8 << 10;
  std::size_t strided_fourier_line_bytes = 1 << 10;
  /// What a workgroup holds of a matrix, if the device has the routines on panels.
  std::size_t held_matrix_bytes = 0;
  /// Whether it has a library for the routines from `cholesky` on. Asking may load that.
  std::function<bool()> factorises = [] { return false; };
  /// Whether it has a scan of its own for many rows.
  bool scans_rows = false;
  /// Whether its matrix products take f16 and bf16, and the multiple that their sides should then
  /// be.
  bool multiplies_halves = true;
  int half_product_multiple = 1;
  bool has_f64 = true;
  bool flushes_subnormals = false;
  atomic_support atomics = {};
  std::function<std::unique_ptr<engine>()> open;
};

/// What a back end found: its devices, and why it, or a device of it, cannot be used.
struct discovery {
  std::vector<found_device> devices;
  std::vector<std::string> problems;
};

struct backend {
  std::string name;

  /// Whether an id is of this back end's kind, so that naming a device loads no other driver.
  bool (*owns)(std::string_view id);

  /// Loads the driver. Throws `error` if that fails.
  discovery (*discover)();
};

/// Every back end, best first. Defined in src/backends.cpp.
std::vector<backend> all_backends();

}  // namespace fusile::runtime
