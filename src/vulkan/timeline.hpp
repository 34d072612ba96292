#pragma once

#include <atomic>

#include "vulkan/device.hpp"

namespace fusile::vulkan {

/// Submits command buffers to a queue, and numbers them from 1 by a timeline semaphore. Any thread
/// may ask about them.
class timeline {
 public:
  timeline(shared_device device, std::uint32_t family, std::uint32_t queue_number);
  timeline(const timeline&) = delete;
  timeline& operator=(const timeline&) = delete;
  ~timeline();

  /// Submits the next one. False if there is no memory for that; Vulkan then promises that nothing
  /// has changed.
  bool try_to_submit(const vk::raii::CommandBuffer& commands);

  std::uint64_t submitted() const { return submitted_; }

  /// How many are known to have run, without asking the driver.
  std::uint64_t finished() const { return finished_; }

  bool has_finished(std::uint64_t number);
  void wait_for(std::uint64_t number);

 private:
  void note_finished(std::uint64_t number);

  shared_device device_;
  vk::raii::Queue queue_;
  vk::raii::Semaphore semaphore_ = nullptr;
  std::uint64_t submitted_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
};

}  // namespace fusile::vulkan
