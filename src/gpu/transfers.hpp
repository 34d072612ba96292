#pragma once

#include <array>
#include <map>
#include <span>

#include "base/forks.hpp"
#include "gpu/driver.hpp"

namespace fusile::gpu {

/// Staging memory is a ring of slots, so that the host fills or empties one while the device
/// copies another. A slot is large enough to hide the cost of starting a copy.
inline constexpr std::size_t staging_slots = 4;
inline constexpr std::size_t staging_slot_bytes = std::size_t{8} << 20;
inline constexpr std::size_t staging_bytes = staging_slots * staging_slot_bytes;

/// A queue of a driver for copies in one direction, which runs beside the kernels.
class copy_queue {
 public:
  copy_queue() = default;
  copy_queue(const copy_queue&) = delete;
  copy_queue& operator=(const copy_queue&) = delete;
  virtual ~copy_queue() = default;

  /// Starts a copy, after those before it. The last one in this slot has been waited for.
  virtual void start(std::size_t slot, runtime::location destination, runtime::location source,
                     std::size_t bytes) = 0;
  virtual void wait_for(std::size_t slot) = 0;
};

/// The transfers of a `runtime::queue`. One upload and one download run at a time.
class transfers {
 public:
  /// Gives `mapped` host memory that the device can reach, or throws.
  using pinner = std::function<std::unique_ptr<runtime::allocation>(std::size_t bytes)>;

  transfers(std::unique_ptr<copy_queue> up, std::unique_ptr<copy_queue> down, pinner pin);

  void upload(runtime::location destination, std::span<const std::byte> bytes);
  void download(runtime::location source, std::span<std::byte> bytes);
  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes);

 private:
  struct direction {
    /// Before the queue, which waits for its copies when it is destroyed.
    std::unique_ptr<runtime::allocation> staging;
    std::unique_ptr<copy_queue> queue;
    base::checked_mutex mutex;
  };

  struct pinned_range {
    const runtime::allocation* memory;
    std::size_t bytes;
  };

  /// Where these bytes lie in pinned memory. Its allocation is null if they do not.
  runtime::location pinned_place(std::span<const std::byte> bytes);

  pinner pin_;
  direction up_;
  direction down_;
  std::mutex pinned_mutex_;
  std::map<const std::byte*, pinned_range> pinned_;
};

}  // namespace fusile::gpu
