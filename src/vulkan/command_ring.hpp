#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vulkan/device.hpp"

namespace fusile::vulkan {

/// The push constants of a launch: zeros, unless it is a trial. See vulkan/trial.hpp.
struct trial_request {
  std::uint64_t report_address = 0;
  std::uint64_t loop_turns = 0;
};

/// A device's queue. It gathers commands into batches, each a command buffer with a fence and room
/// for its dispatches' parameters, and reuses a batch once it has run. Each command sees all that
/// earlier ones wrote.
///
/// A batch that the driver has no memory to start is kept. The next command or wait offers it
/// again, and if that fails too, throws `out_of_memory` with nothing changed.
class command_ring {
 public:
  explicit command_ring(shared_device device);
  command_ring(const command_ring&) = delete;
  command_ring& operator=(const command_ring&) = delete;
  ~command_ring();

  /// The layout of every pipeline: one uniform block, the parameters, and a `trial_request`.
  vk::PipelineLayout pipeline_layout() const { return *pipeline_layout_; }

  void dispatch(vk::Pipeline pipeline, std::uint32_t groups,
                std::span<const std::uint64_t> parameters, const trial_request& trial = {});
  void copy(const buffer& source, const buffer& destination, const vk::BufferCopy& region);
  void clear(const buffer& destination, std::uint64_t offset, std::uint64_t bytes);

  /// Starts all commands so far, and gives the number of batches ever started.
  std::uint64_t submit();

  /// Waits for the first `batches` that were started. The host may then read what they wrote.
  void wait_for(std::uint64_t batches);

 private:
  struct batch {
    vk::raii::CommandBuffer commands;
    vk::raii::Fence done;
  };

  const vk::raii::CommandBuffer& begin_command();
  void end_command();
  bool try_to_start();
  void start_kept_batch();
  void wait_for_fence(const vk::raii::Fence& fence) const;

  shared_device device_;
  vk::raii::Queue queue_;
  buffer parameters_;
  vk::raii::DescriptorSetLayout set_layout_ = nullptr;
  vk::raii::PipelineLayout pipeline_layout_ = nullptr;
  vk::raii::DescriptorPool descriptor_pool_ = nullptr;
  vk::raii::DescriptorSet parameter_set_ = nullptr;
  vk::raii::CommandPool command_pool_ = nullptr;
  std::vector<batch> batches_;

  std::uint64_t started_ = 0;
  std::uint64_t finished_ = 0;

  /// Whether the driver has yet to accept the last batch that counts as started.
  bool is_batch_kept_ = false;

  // Of the batch being recorded.
  std::uint32_t commands_ = 0;
  std::uint64_t groups_ = 0;
};

}  // namespace fusile::vulkan
