#pragma once

#include "gpu/transfers.hpp"
#include "vulkan/timeline.hpp"

namespace fusile::vulkan {

/// A command buffer for each slot of staging, on a queue that only copies. Without such a queue it
/// shares that of the kernels, and its copies then wait their turn.
class copy_ring final : public gpu::copy_queue {
 public:
  /// Each direction has its own `number`, 0 or 1.
  copy_ring(const shared_device& device, std::uint32_t number);

  void start(std::size_t slot, runtime::location destination, runtime::location source,
             std::size_t bytes) override;
  void wait_for(std::size_t slot) override { copies_.wait_for(numbers_.at(slot)); }

 private:
  shared_device device_;
  vk::raii::CommandPool pool_;
  vk::raii::CommandBuffers commands_;
  timeline copies_;
  std::array<std::uint64_t, gpu::staging_slots> numbers_{};
};

}  // namespace fusile::vulkan
