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

// What the runtime asks of a back end.
namespace fusile::runtime {

class kernel_cache;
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

  /// Starts any work that was held back to be sent in a batch.
  virtual void flush() = 0;

  /// Waits for all work.
  virtual void wait() = 0;
};

/// The address of element 0 of each buffer of a step, in the step's order. A source that is not in
/// memory has 0. Each is a multiple of 64.
struct bindings {
  using addresses = small_vector<std::uint64_t, 4>;

  addresses sources;
  addresses tables;
  addresses targets;
};

/// An open device.
class engine {
 public:
  engine() = default;
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  virtual ~engine() = default;

  virtual runtime::queue& queue() = 0;

  /// Starts a step, and counts its launches. A target may share its buffer with a source, so all
  /// that can fail, such as compiling and taking scratch, must come before the first write.
  virtual void run(const plan::step& planned, const bindings& buffers, kernel_cache& kernels,
                   memory_pool& scratch) = 0;

  /// How many of the last step's targets, up to its last, are single numbers that it sends to the
  /// host too. That spares a transfer.
  virtual std::size_t echo_count() const { return 0; }

  /// Waits for the bits of one of those. The step may still be running afterwards.
  virtual std::uint64_t await_echo(std::size_t /*number*/) { return 0; }
};

/// A device that a back end found. Finding is cheap; `open` is called on first use.
struct found_device {
  std::string id;
  std::string name;
  std::string api;
  std::uint64_t memory = 0;
  bool has_f64 = true;
  bool flushes_subnormals = false;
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
