#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "vulkan/timeline.hpp"

namespace fusile::vulkan {

/// The push constants of a launch: zeros, unless it is a trial. See vulkan/trial.hpp.
struct trial_request {
  std::uint64_t report_address = 0;
  std::uint64_t loop_turns = 0;
};

/// A device's queue. It gathers commands into batches, each a command buffer with room
/// for its dispatches' parameters, and reuses a batch once it has run. Each command sees all that
/// earlier ones wrote.
///
/// A batch that the driver has no memory to start is kept. The next command or wait offers it
/// again, and if that fails too, throws `out_of_memory` with nothing changed.
class command_ring {
 public:
  explicit command_ring(shared_device device);

  /// The layout of every pipeline: one uniform block, the parameters, and a `trial_request`.
  vk::PipelineLayout pipeline_layout() const { return *pipeline_layout_; }

  void dispatch(vk::Pipeline pipeline, std::uint32_t groups,
                std::span<const std::uint64_t> parameters, const trial_request& trial = {});
  void copy(const buffer& source, const buffer& destination, const vk::BufferCopy& region);
  void clear(const buffer& destination, std::uint64_t offset, std::uint64_t bytes);

  /// Has a query take the time at which all commands so far have ended.
  void write_timestamp(vk::QueryPool pool, std::uint32_t query);

  /// The debug label of the dispatches from now on, unless it is empty.
  void set_label(const std::string& label) { label_ = label; }

  /// Starts all commands so far, and gives the number of batches ever started.
  std::uint64_t submit();

  /// Throws unless the driver has accepted all that count as started.
  void start_kept_batch();

  /// Waits for the first `batches` that were started. The host may then read what they wrote.
  void wait_for(std::uint64_t batches);

  timeline& batches() { return timeline_; }

 private:
  const vk::raii::CommandBuffer& begin_command();
  void end_command();

  shared_device device_;
  buffer parameters_;
  vk::raii::DescriptorSetLayout set_layout_ = nullptr;
  vk::raii::PipelineLayout pipeline_layout_ = nullptr;
  vk::raii::DescriptorPool descriptor_pool_ = nullptr;
  vk::raii::DescriptorSet parameter_set_ = nullptr;
  vk::raii::CommandPool command_pool_ = nullptr;
  std::vector<vk::raii::CommandBuffer> batches_;
  /// After all that its batches use, since it waits for them when it is destroyed.
  timeline timeline_;

  /// One more than the timeline has, while a batch is kept.
  std::uint64_t started_ = 0;
  std::string label_;

  // Of the batch being recorded.
  std::uint32_t commands_ = 0;
  std::uint64_t groups_ = 0;
};

}  // namespace fusile::vulkan
