#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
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

  /// Where the host reads and writes it at full speed, if anywhere.
  virtual std::byte* mapped() const { return nullptr; }
};

/// A place in an allocation.
struct location {
  const allocation* memory = nullptr;
  std::uint64_t offset = 0;

  std::uint64_t address() const { return memory->address() + offset; }
};

/// A point in a queue's work. Later points are greater, and 0 lies before all work.
using ticket = std::uint64_t;

/// Times points in a queue's work by the device's own clock.
class device_clock {
 public:
  /// The most points between two calls of `take_times`.
  static constexpr std::size_t capacity = 2048;

  device_clock() = default;
  device_clock(const device_clock&) = delete;
  device_clock& operator=(const device_clock&) = delete;
  virtual ~device_clock() = default;

  /// Queues a point.
  virtual void record() = 0;

  /// The seconds of each point since the last call, from any origin. The queue must be idle.
  virtual std::vector<double> take_times() = 0;
};

/// A device's memory and its one queue. Work runs in the order of the calls, and each piece sees
/// all that earlier ones wrote. Calls come from any thread, but one at a time unless a comment says
/// that they are safe from any thread.
class queue {
 public:
  queue() = default;
  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  virtual ~queue() = default;

  /// Null if the device has no room. Safe from any thread.
  virtual std::unique_ptr<allocation> allocate(std::uint64_t bytes) = 0;

  /// These copy at once, beside the queue's work, and return when that is done. So no queued work
  /// may use the destination, or write the source. Safe from any thread.
  virtual void upload(location destination, std::span<const std::byte> bytes) = 0;
  virtual void download(location source, std::span<std::byte> bytes) = 0;

  /// Host memory that those two need not stage, for as long as it is owned. Safe from any thread.
  virtual std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes);

  /// Queues the zeroing of `bytes`, a multiple of 4, from a place that is one too.
  virtual void clear(location start, std::uint64_t bytes) = 0;

  /// Queues a copy within the device.
  virtual void copy(location destination, location source, std::uint64_t bytes) = 0;

  /// Starts any work that was held back to be sent in a batch.
  virtual void flush() = 0;

  /// Waits for all work.
  virtual void wait() = 0;

  // A queue whose work is done when its call returns needs no tickets.

  /// Takes note that work is being queued, and gives the ticket that the next flush will end.
  virtual ticket note_work() { return 0; }

  /// The ticket of all work so far. These three are safe from any thread.
  virtual ticket latest() const { return 0; }
  virtual bool has_reached(ticket /*point*/) { return true; }
  /// The point must have been flushed.
  virtual void wait_for(ticket /*point*/) {}

  /// The driver behind this queue, for code that knows its kind.
  virtual queue& native() { return *this; }

  /// Runs `work`, which calls the `native` queue, in its turn. That may be later, on another
  /// thread.
  virtual void in_order(const std::function<void()>& work) { work(); }

  /// By default, the host's clock.
  virtual std::unique_ptr<device_clock> make_clock();

  /// Whether a vendor's profiler is listening, and the name that it should show for the launches
  /// from now on. An empty one ends the last.
  virtual bool shows_names() const { return false; }
  virtual void name_launches(const std::string& /*name*/) {}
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
  /// Whether it may change its tables.
  bool has_effects = false;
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

  /// The bits of one of the outputs that the last launch mailed, unless they take more than a
  /// moment to arrive. The step may still be running afterwards.
  virtual std::optional<std::uint64_t> poll_mail(std::size_t /*number*/) { return {}; }

  /// The same, once that launch is known to have ended.
  virtual std::uint64_t read_mail(std::size_t /*number*/) { return 0; }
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
  /// Whether that library factors the lower triangle for Cholesky, and not the upper. cuSOLVER does
  /// so almost three times as fast.
  bool factors_lower_triangle = false;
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
