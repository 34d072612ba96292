#include "vulkan/device.hpp"

#include <algorithm>
#include <vector>

namespace fusile::vulkan {
namespace {

struct memory_choice {
  vk::BufferUsageFlags usage;
  vk::MemoryPropertyFlags required;
  vk::MemoryPropertyFlags preferred;
};

memory_choice memory_for(buffer_role role) {
  using enum vk::BufferUsageFlagBits;
  using enum vk::MemoryPropertyFlagBits;
  if (role == buffer_role::array) {
    return {eTransferSrc | eTransferDst | eStorageBuffer | eShaderDeviceAddress, eDeviceLocal};
  }
  if (role == buffer_role::staging) {
    return {eTransferSrc | eTransferDst, eHostVisible | eHostCoherent, eHostCached};
  }
  if (role == buffer_role::pinned) {
    return {eStorageBuffer | eShaderDeviceAddress, eHostVisible | eHostCoherent, eHostCached};
  }
  return {eUniformBuffer, eHostVisible | eHostCoherent, eDeviceLocal};
}

/// The memory types that could hold a buffer, best first.
std::vector<std::uint32_t> suitable_types(const vk::PhysicalDeviceMemoryProperties& memory,
                                          const vk::MemoryRequirements& needs,
                                          const memory_choice& wanted) {
  const auto has = [&](std::uint32_t type, vk::MemoryPropertyFlags flags) {
    return (memory.memoryTypes[type].propertyFlags & flags) == flags;
  };
  std::vector<std::uint32_t> types;
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    const bool allowed = (needs.memoryTypeBits >> type & 1U) != 0;
    const bool fits = needs.size <= memory.memoryHeaps[memory.memoryTypes[type].heapIndex].size;
    const bool needs_extension = has(type, vk::MemoryPropertyFlagBits::eDeviceCoherentAMD);
    if (allowed && fits && !needs_extension && has(type, wanted.required)) types.push_back(type);
  }
  std::ranges::stable_partition(types, [&](auto type) { return has(type, wanted.preferred); });
  return types;
}

vk::raii::DeviceMemory allocate(const logical_device& device, const vk::MemoryRequirements& needs,
                                const memory_choice& wanted) {
  const vk::MemoryAllocateFlagsInfo with_address{.flags =
                                                     vk::MemoryAllocateFlagBits::eDeviceAddress};
  const bool has_address{wanted.usage & vk::BufferUsageFlagBits::eShaderDeviceAddress};
  for (const std::uint32_t type : suitable_types(device.physical.memory, needs, wanted)) {
    try {
      return device.handle.allocateMemory({.pNext = has_address ? &with_address : nullptr,
                                           .allocationSize = needs.size,
                                           .memoryTypeIndex = type});
    } catch (const vk::OutOfDeviceMemoryError&) {
      continue;  // The next type may be in another heap.
    }
  }
  throw vk::OutOfDeviceMemoryError("vkAllocateMemory");
}

}  // namespace

buffer::buffer(shared_device device, buffer_role role, std::uint64_t bytes)
    : device_(std::move(device)) {
  const memory_choice wanted = memory_for(role);
  handle_ = device_->handle.createBuffer({.size = bytes, .usage = wanted.usage});
  memory_ = allocate(*device_, handle_.getMemoryRequirements(), wanted);
  handle_.bindMemory(*memory_, 0);
  if (wanted.usage & vk::BufferUsageFlagBits::eShaderDeviceAddress) {
    address_ = device_->handle.getBufferAddress({.buffer = *handle_});
  }
  if (role != buffer_role::array) {
    mapped_ = static_cast<std::byte*>(memory_.mapMemory(0, VK_WHOLE_SIZE));
  }
}

}  // namespace fusile::vulkan
