#pragma once

#include "runtime/memory_pool.hpp"
#include "runtime/profiler.hpp"
#include "runtime/schedule_cache.hpp"

namespace fusile::runtime {

/// Where an output of a stored node lies. Throws if it is lent out.
location readable_location(const graph::output& stored);

/// Gives the steps of a schedule their memory, launches them, and stores the results in the graph.
/// It needs the device's lock.
class launcher {
 public:
  launcher(engine& device, memory_pool& memory, const found_device& facts)
      : device_(device), memory_(memory), device_id_(facts.id), profile_(device.queue(), facts) {}

  /// Every step must be prepared. If one throws, the nodes that are stored so far stay so, and the
  /// others stay pending. Nodes that are of no more use are destroyed on the way.
  void run(const plan::topological_order& order, cached_schedule& steps);

  /// Whether the last step sent the one number in this buffer to the host mailbox.
  bool has_mailed(const buffer& held) const { return held.mailing_step == steps_run_; }

  runtime::profiler& profiler() { return profile_; }

 private:
  void run_step(const plan::topological_order& order, const plan::schedule& planned,
                const plan::step& work, prepared_step& prepared);

  engine& device_;
  memory_pool& memory_;
  const std::string device_id_;
  runtime::profiler profile_;
  /// By buffer number.
  std::vector<std::uint64_t> addresses_;
  /// The temporary buffers, and outputs whose step has not been launched yet.
  std::vector<std::shared_ptr<graph::storage>> unowned_;
  /// Counts from 1, so that no new buffer passes for mailed.
  std::uint64_t steps_run_ = 1;
};

}  // namespace fusile::runtime
