#pragma once

#include "runtime/memory_pool.hpp"
#include "runtime/schedule_cache.hpp"

namespace fusile::runtime {

/// Where an output of a stored node lies. Throws if it is lent out.
location readable_location(const graph::output& stored);

/// Gives the steps of a schedule their memory, launches them, and stores the results in the graph.
/// It needs the device's lock.
class launcher {
 public:
  launcher(engine& device, memory_pool& memory, std::string device_id)
      : device_(device), memory_(memory), device_id_(std::move(device_id)) {}

  /// Every step must be prepared. If one throws, the nodes that are stored so far stay so, and the
  /// others stay pending. Nodes that are of no more use are destroyed on the way.
  void run(const plan::topological_order& order, cached_schedule& steps);

  /// The bits of the number at this address, if the last step sent that to the host mailbox.
  std::optional<std::uint64_t> await_mail(std::uint64_t address);

  /// For when memory changes other than by a step.
  void forget_mail() { mailed_.clear(); }

 private:
  void run_step(const plan::topological_order& order, const plan::schedule& planned,
                const plan::step& work, prepared_step& prepared);

  engine& device_;
  memory_pool& memory_;
  const std::string device_id_;
  /// By buffer number.
  std::vector<std::uint64_t> addresses_;
  /// The temporary buffers, and outputs whose step has not been launched yet.
  std::vector<std::shared_ptr<graph::storage>> unowned_;
  std::vector<std::uint64_t> mailed_;
};

}  // namespace fusile::runtime
