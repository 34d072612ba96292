#include "vulkan/command_ring.hpp"

#include <chrono>
#include <cstring>
#include <limits>

#include "base/fail.hpp"

namespace fusile::vulkan {
namespace {

constexpr std::uint32_t batch_count = 16;

// A batch starts when it reaches either limit. That keeps the device busy while the host records.
constexpr std::uint32_t commands_per_batch = 32;
constexpr std::uint64_t groups_per_batch = 1 << 16;

/// A multiple of any device's alignment for uniform buffers, which is at most 256.
constexpr std::uint32_t parameter_bytes = gpu::max_launch_words * sizeof(std::uint64_t);
static_assert(parameter_bytes % 256 == 0);

/// Waking from a blocking wait adds up to 0.12 ms on an H100, which matters little after this long.
constexpr std::chrono::milliseconds polling_time{10};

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
      queue_(device_->handle.getQueue(device_->physical.queue_family, 0)),
      parameters_(device_, buffer_role::parameters,
                  batch_count * commands_per_batch * parameter_bytes) {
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
  for (vk::raii::CommandBuffer& commands : handle.allocateCommandBuffers(
           {.commandPool = *command_pool_, .commandBufferCount = batch_count})) {
    batches_.push_back({std::move(commands), handle.createFence({})});
  }
}

command_ring::~command_ring() {
  // The C call, which cannot throw: a lost device has nothing left to wait for.
  queue_.getDispatcher()->vkQueueWaitIdle(*queue_);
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
  commands.dispatch(groups, 1, 1);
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

std::uint64_t command_ring::submit() {
  if (commands_ == 0) return started_;
  commands_ = 0;
  groups_ = 0;
  const batch& current = batches_[started_ % batch_count];
  // A fence alone does not show the device's writes to the host.
  record_barrier(current.commands, vk::PipelineStageFlagBits::eHost, vk::AccessFlagBits::eHostRead);
  current.commands.end();
  device_->handle.resetFences(*current.done);
  ++started_;
  is_batch_kept_ = !try_to_start();
  return started_;
}

/// Offers the last batch to the driver. Vulkan promises that a lack of memory changes nothing.
bool command_ring::try_to_start() {
  const batch& last = batches_[(started_ - 1) % batch_count];
  try {
    queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*last.commands},
                  *last.done);
    return true;
  } catch (const vk::OutOfDeviceMemoryError&) {
    return false;
  } catch (const vk::OutOfHostMemoryError&) {
    return false;
  }
}

void command_ring::start_kept_batch() {
  if (!is_batch_kept_) return;
  if (!try_to_start()) fail<out_of_memory>("out of memory: Vulkan has no room to start work");
  is_batch_kept_ = false;
}

void command_ring::wait_for(std::uint64_t batches) {
  start_kept_batch();
  for (; finished_ < batches; ++finished_) wait_for_fence(batches_[finished_ % batch_count].done);
}

/// Kernels reach memory by address, so any command may depend on any before it. Every command
/// starts here, behind a barrier.
const vk::raii::CommandBuffer& command_ring::begin_command() {
  start_kept_batch();
  const vk::raii::CommandBuffer& commands = batches_[started_ % batch_count].commands;
  if (commands_ == 0) {
    if (started_ >= batch_count) wait_for(started_ - batch_count + 1);
    commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  }
  // Submitting shows a batch all that finished ones wrote, and the barrier costs 3 us on an H100.
  if (commands_ > 0 || finished_ < started_)
    record_barrier(commands, device_stages, device_reads | device_writes);
  return commands;
}

void command_ring::end_command() {
  if (++commands_ == commands_per_batch || groups_ >= groups_per_batch) submit();
}

void command_ring::wait_for_fence(const vk::raii::Fence& fence) const {
  if (!device_->physical.quirks.never_poll) {
    const auto deadline = std::chrono::steady_clock::now() + polling_time;
    while (std::chrono::steady_clock::now() < deadline) {
      if (fence.getStatus() == vk::Result::eSuccess) return;
    }
  }
  constexpr std::uint64_t forever = std::numeric_limits<std::uint64_t>::max();
  while (device_->handle.waitForFences(*fence, VK_TRUE, forever) == vk::Result::eTimeout) {
  }
}

}  // namespace fusile::vulkan
