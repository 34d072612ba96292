#include "vulkan/copy_ring.hpp"

#include "base/fail.hpp"

namespace fusile::vulkan {
namespace {

std::uint32_t family_of(const adapter& physical) {
  return physical.copy_family.value_or(physical.queue_family);
}

}  // namespace

copy_ring::copy_ring(const shared_device& device, std::uint32_t number)
    : device_(device),
      pool_(device->handle, {.flags = vk::CommandPoolCreateFlagBits::eResetCommandBuffer,
                             .queueFamilyIndex = family_of(device->physical)}),
      commands_(device->handle, {.commandPool = *pool_, .commandBufferCount = gpu::staging_slots}),
      copies_(device, family_of(device->physical),
              number < device->physical.copy_queues ? number : 0) {}

// The host has seen the end of all work that this depends on, so it needs no barrier before it.
void copy_ring::start(std::size_t slot, runtime::location destination, runtime::location source,
                      std::size_t bytes) {
  const vk::raii::CommandBuffer& commands = commands_[slot];
  commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  commands.copyBuffer(buffer_at(source).handle(), buffer_at(destination).handle(),
                      vk::BufferCopy{source.offset, destination.offset, bytes});
  const vk::MemoryBarrier shown{.srcAccessMask = vk::AccessFlagBits::eTransferWrite,
                                .dstAccessMask = vk::AccessFlagBits::eHostRead};
  commands.pipelineBarrier(vk::PipelineStageFlagBits::eTransfer, vk::PipelineStageFlagBits::eHost,
                           {}, shown, {}, {});
  commands.end();
  if (!copies_.try_to_submit(commands))
    fail<out_of_memory>("out of memory: Vulkan has no room to start a copy");
  numbers_.at(slot) = copies_.submitted();
}

}  // namespace fusile::vulkan
