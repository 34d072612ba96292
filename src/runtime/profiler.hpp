#pragma once

#include "plan/schedule.hpp"
#include "runtime/backend.hpp"
#include "runtime/trace.hpp"

namespace fusile::runtime {

/// Names a device's steps for a vendor's profiler, and times them for the trace. It does nothing
/// unless one of those is listening. It needs the device's lock.
class profiler {
 public:
  /// For a trace, this first measures the device's bandwidth.
  profiler(queue& device, const found_device& facts);

  /// Lives around the launch of one step, whose nodes are still pending.
  class step_scope {
   public:
    step_scope(profiler& owner, const plan::topological_order& order, const plan::schedule& planned,
               const plan::step& work) {
      if (owner.is_listened_to_) owner.begin(order, planned, work);
      owner_ = owner.is_listened_to_ ? &owner : nullptr;
    }
    step_scope(const step_scope&) = delete;
    step_scope& operator=(const step_scope&) = delete;
    ~step_scope() {
      if (owner_ != nullptr) owner_->end();
    }

   private:
    profiler* owner_;
  };

  /// Waits for the steps so far, and adds them to the trace.
  void collect();

 private:
  void begin(const plan::topological_order& order, const plan::schedule& planned,
             const plan::step& work);
  void end() noexcept;
  void record_time();
  double measured_bandwidth(std::uint64_t memory);

  queue& device_;
  const std::string device_id_;
  /// Null unless there is a trace.
  std::unique_ptr<device_clock> clock_;
  const bool is_listened_to_;
  double bandwidth_ = 0;
  /// Each has two points on the clock, unless the last could not be queued.
  std::vector<traced_step> untimed_;
  bool lacks_point_ = false;
};

}  // namespace fusile::runtime
