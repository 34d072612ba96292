#include "vulkan/command_ring.hpp"

#include <cstring>

#include "base/fail.hpp"

namespace fusile::vulkan {
namespace {

/// A caller that is this many evaluations ahead of the device waits for it.
constexpr std::uint32_t batch_count = 64;

// A batch starts when it reaches either limit. That keeps the device busy while the host records.
constexpr std::uint32_t commands_per_batch = 32;
constexpr std::uint64_t groups_per_batch = 1 << 16;

/// A multiple of any device's alignment for uniform buffers, which is at most 256.
constexpr std::uint32_t parameter_bytes = gpu::max_launch_words * sizeof(std::uint64_t);
static_assert(parameter_bytes % 256 == 0);

constexpr auto parameter_kind = vk::DescriptorType::eUniformBufferDynamic;

constexpr vk::PipelineStageFlags device_stages =
    vk::PipelineStageFlagBits::eComputeShader | vk::PipelineStageFlagBits::eTransfer;
constexpr vk::AccessFlags device_writes =
    vk::AccessFlagBits::eShaderWrite | vk::AccessFlagBits::eTransferWrite;
constexpr vk::AccessFlags device_reads =
    vk::AccessFlagBits::eShaderRead | vk::AccessFlagBits::eTransferRead;

/// Puts all earlier commands, in this batch or another, before `access` in `stages`.
void record_barrier(const vk::raii::CommandBuffer& commands, vk::PipelineStageFlags stages,
                    vk::AccessFlags access) {
  const vk::MemoryBarrier barrier{.srcAccessMask = device_writes, .dstAccessMask = access};
  commands.pipelineBarrier(device_stages, stages, {}, barrier, {}, {});
}

}  // namespace

command_ring::command_ring(shared_device device)
    : device_(std::move(device)),
      parameters_(device_, buffer_role::parameters,
                  batch_count * commands_per_batch * parameter_bytes),
      timeline_(device_, device_->physical.queue_family, 0) {
  const vk::raii::Device& handle = device_->handle;

  const vk::DescriptorSetLayoutBinding binding{.descriptorType = parameter_kind,
                                               .descriptorCount = 1,
                                               .stageFlags = vk::ShaderStageFlagBits::eCompute};
  set_layout_ = handle.createDescriptorSetLayout({.bindingCount = 1, .pBindings = &binding});
  const vk::PushConstantRange trial{.stageFlags = vk::ShaderStageFlagBits::eCompute,
                                    .size = sizeof(trial_request)};
  pipeline_layout_ = handle.createPipelineLayout({.setLayoutCount = 1,
                                                  .pSetLayouts = &*set_layout_,
                                                  .pushConstantRangeCount = 1,
                                                  .pPushConstantRanges = &trial});

  const vk::DescriptorPoolSize pool_size{.type = parameter_kind, .descriptorCount = 1};
  descriptor_pool_ =
      handle.createDescriptorPool({.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
                                   .maxSets = 1,
                                   .poolSizeCount = 1,
                                   .pPoolSizes = &pool_size});
  auto sets = handle.allocateDescriptorSets(
      {.descriptorPool = *descriptor_pool_, .descriptorSetCount = 1, .pSetLayouts = &*set_layout_});
  parameter_set_ = std::move(sets.front());
  const vk::DescriptorBufferInfo parameters{.buffer = parameters_.handle(),
                                            .range = parameter_bytes};
  const vk::WriteDescriptorSet write{.dstSet = *parameter_set_,
                                     .descriptorCount = 1,
                                     .descriptorType = parameter_kind,
                                     .pBufferInfo = &parameters};
  handle.updateDescriptorSets(write, {});

  command_pool_ =
      handle.createCommandPool({.flags = vk::CommandPoolCreateFlagBits::eResetCommandBuffer,
                                .queueFamilyIndex = device_->physical.queue_family});
  batches_ = handle.allocateCommandBuffers(
      {.commandPool = *command_pool_, .commandBufferCount = batch_count});
}

void command_ring::dispatch(vk::Pipeline pipeline, std::uint32_t groups,
                            std::span<const std::uint64_t> parameters, const trial_request& trial) {
  if (parameters.size() > gpu::max_launch_words) {
    fail("launch: {} words of parameters are past the limit of {}", parameters.size(),
         gpu::max_launch_words);
  }
  const vk::raii::CommandBuffer& commands = begin_command();
  const std::uint32_t offset =
      (started_ % batch_count * commands_per_batch + commands_) * parameter_bytes;
  std::memcpy(parameters_.mapped() + offset, parameters.data(), parameters.size_bytes());
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, pipeline);
  commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *pipeline_layout_, 0,
                              *parameter_set_, offset);
  commands.pushConstants<trial_request>(*pipeline_layout_, vk::ShaderStageFlagBits::eCompute, 0,
                                        trial);
  if (!label_.empty()) commands.beginDebugUtilsLabelEXT({.pLabelName = label_.c_str()});
  commands.dispatch(groups, 1, 1);
  if (!label_.empty()) commands.endDebugUtilsLabelEXT();
  groups_ += groups;
  end_command();
}

void command_ring::copy(const buffer& source, const buffer& destination,
                        const vk::BufferCopy& region) {
  const vk::raii::CommandBuffer& commands = begin_command();
  commands.copyBuffer(source.handle(), destination.handle(), region);
  end_command();
}

void command_ring::clear(const buffer& destination, std::uint64_t offset, std::uint64_t bytes) {
  begin_command().fillBuffer(destination.handle(), offset, bytes, 0);
  end_command();
}

void command_ring::write_timestamp(vk::QueryPool pool, std::uint32_t query) {
  const vk::raii::CommandBuffer& commands = begin_command();
  commands.resetQueryPool(pool, query, 1);
  commands.writeTimestamp(vk::PipelineStageFlagBits::eBottomOfPipe, pool, query);
  end_command();
}

std::uint64_t command_ring::submit() {
  if (commands_ == 0) return started_;
  commands_ = 0;
  groups_ = 0;
  const vk::raii::CommandBuffer& current = batches_[started_ % batch_count];
  // A semaphore alone does not show the device's writes to the host.
  record_barrier(current, vk::PipelineStageFlagBits::eHost, vk::AccessFlagBits::eHostRead);
  current.end();
  ++started_;
  timeline_.try_to_submit(current);
  return started_;
}

void command_ring::start_kept_batch() {
  if (timeline_.submitted() < started_ &&
      !timeline_.try_to_submit(batches_[(started_ - 1) % batch_count]))
    fail<out_of_memory>("out of memory: Vulkan has no room to start work");
}

void command_ring::wait_for(std::uint64_t batches) {
  start_kept_batch();
  timeline_.wait_for(batches);
}

/// Kernels reach memory by address, so any command may depend on any before it. Every command
/// starts here, behind a barrier.
const vk::raii::CommandBuffer& command_ring::begin_command() {
  start_kept_batch();
  const vk::raii::CommandBuffer& commands = batches_[started_ % batch_count];
  if (commands_ == 0) {
    if (started_ >= batch_count) wait_for(started_ - batch_count + 1);
    commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  }
  // Submitting shows a batch all that finished ones wrote, and the barrier costs 3 us on an H100.
  if (commands_ > 0 || timeline_.finished() < started_)
    record_barrier(commands, device_stages, device_reads | device_writes);
  return commands;
}

void command_ring::end_command() {
  if (++commands_ == commands_per_batch || groups_ >= groups_per_batch) submit();
}

}  // namespace fusile::vulkan
