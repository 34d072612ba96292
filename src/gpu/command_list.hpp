#pragma once

#include <variant>

#include "gpu/ordered_queue.hpp"
#include "gpu/pacer.hpp"
#include "gpu/parameters.hpp"

namespace fusile::gpu {

/// Numbers the launches of steps, so that what one writes to the mailbox or to the tile status
/// cannot pass for another's. It owns the tile status.
class launch_serials {
 public:
  /// The memory in which the tiles of a scan publish their totals, for decoupled look-back. It
  /// needs no clearing, which would cost a launch: every step leaves the first word 0, and writes
  /// only its serial number to the high half of any other.
  static constexpr std::uint64_t tile_status_bytes = 1 << 20;

  launch_serials(driver& device, ordered_queue& queue);

  /// Never 0.
  std::uint32_t next();
  std::uint32_t latest() const { return serial_; }
  std::uint64_t tile_status_address() const { return tile_status_->address(); }

 private:
  driver& device_;
  ordered_queue& queue_;
  std::unique_ptr<runtime::allocation> tile_status_;
  std::uint32_t serial_ = 0;
};

/// A step as the commands that each of its launches queues.
class command_list final : public runtime::prepared_step {
 public:
  struct kernel_launch {
    runtime::kernel_future code;
    workload load;
    parameter_list parameters;
    /// Found at the first launch.
    time_estimate* estimate = nullptr;
  };

  /// Zeroes a whole piece of scratch memory.
  struct clear_scratch {
    std::size_t number;
  };

  /// Waits, and throws if a kernel has reported to the status word in this scratch memory that the
  /// driver cut a loop short.
  struct check_loops {
    std::size_t number;
  };

  using command = std::variant<kernel_launch, clear_scratch, check_loops, vendor_launch>;

  command_list(driver& device, ordered_queue& queue, launch_serials& serials, pacer& pace,
               plan::step work)
      : planned(std::move(work)),
        traits(device.traits()),
        device_(device),
        queue_(queue),
        serials_(serials),
        pace_(pace) {}

  template <class Command>
  void add(Command next) {
    commands_.emplace_back(std::move(next));
  }

  /// Notes that the commands so far may have overwritten the step's sources.
  void note_overwritten_sources() {
    first_unrepeatable_ = std::min(first_unrepeatable_, commands_.size());
  }

  void launch(const runtime::launch_arguments& arguments) override;

  const plan::step planned;
  /// What the commands and their kernels assume.
  const device_traits traits;

 private:
  void try_out_kernels();
  void queue(command& next, const runtime::launch_arguments& arguments, std::uint64_t serial,
             pacer::progress& done);
  void queue_kernel(kernel_launch& record, const runtime::launch_arguments& arguments,
                    std::uint64_t serial, pacer::progress& done);

  driver& device_;
  ordered_queue& queue_;
  launch_serials& serials_;
  pacer& pace_;
  std::vector<command> commands_;
  std::size_t first_unrepeatable_ = SIZE_MAX;
  bool is_tried_ = false;
};

}  // namespace fusile::gpu
