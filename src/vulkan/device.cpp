#include "vulkan/device.hpp"

#include <algorithm>
#include <array>
#include <bit>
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

struct typed_memory {
  vk::raii::DeviceMemory handle;
  vk::MemoryPropertyFlags properties;
};

/// `owner` is the one buffer that the memory is for, or null. NVIDIA's driver serves random reads
/// twice as fast from memory that is dedicated in this way.
typed_memory allocate(const logical_device& device, const vk::MemoryRequirements& needs,
                      const memory_choice& wanted, vk::Buffer owner = {}) {
  constexpr std::uint64_t large_page_bytes = 2 << 20;
  const vk::MemoryDedicatedAllocateInfo dedicated{.buffer = owner};
  const vk::MemoryAllocateFlagsInfo with_address{
      .pNext = owner && needs.size >= large_page_bytes ? &dedicated : nullptr,
      .flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
  const bool has_address{wanted.usage & vk::BufferUsageFlagBits::eShaderDeviceAddress};
  for (const std::uint32_t type : suitable_types(device.physical.memory, needs, wanted)) {
    try {
      return {device.handle.allocateMemory({.pNext = has_address ? &with_address : nullptr,
                                            .allocationSize = needs.size,
                                            .memoryTypeIndex = type}),
              device.physical.memory.memoryTypes[type].propertyFlags};
    } catch (const vk::OutOfDeviceMemoryError&) {
      continue;  // The next type may be in another heap.
    }
  }
  throw vk::OutOfDeviceMemoryError("vkAllocateMemory");
}

std::vector<vk::raii::DeviceMemory> bind_sparsely(const logical_device& device,
                                                  const vk::raii::Buffer& target,
                                                  const memory_choice& wanted) {
  const vk::MemoryRequirements whole = target.getMemoryRequirements();
  const std::uint64_t part_bytes = std::bit_floor(device.physical.max_allocation_bytes);
  std::vector<vk::raii::DeviceMemory> parts;
  std::vector<vk::SparseMemoryBind> places;
  for (std::uint64_t offset = 0; offset < whole.size; offset += part_bytes) {
    vk::MemoryRequirements needs = whole;
    needs.size = std::min(part_bytes, whole.size - offset);
    parts.push_back(allocate(device, needs, wanted).handle);
    places.push_back({.resourceOffset = offset, .size = needs.size, .memory = *parts.back()});
  }
  const vk::SparseBufferMemoryBindInfo binding{
      .buffer = *target,
      .bindCount = static_cast<std::uint32_t>(places.size()),
      .pBinds = places.data()};
  const vk::raii::Fence done = device.handle.createFence({});
  {
    const std::scoped_lock lock(device.queue_mutex);
    device.handle.getQueue(device.physical.sparse_family.value(), 0)
        .bindSparse(vk::BindSparseInfo{.bufferBindCount = 1, .pBufferBinds = &binding}, *done);
  }
  while (device.handle.waitForFences(*done, VK_TRUE, UINT64_MAX) == vk::Result::eTimeout) {
  }
  return parts;
}

}  // namespace

buffer::buffer(shared_device device, buffer_role role, std::uint64_t bytes)
    : device_(std::move(device)) {
  const memory_choice wanted = memory_for(role);
  const bool is_sparse =
      role == buffer_role::array && bytes > device_->physical.max_allocation_bytes;
  const adapter& physical = device_->physical;
  const std::array families{physical.queue_family, physical.copy_family.value_or(0)};
  const bool is_shared =
      physical.copy_family && (wanted.usage & vk::BufferUsageFlagBits::eTransferSrc);
  handle_ = device_->handle.createBuffer(
      {.flags = is_sparse ? vk::BufferCreateFlagBits::eSparseBinding : vk::BufferCreateFlags(),
       .size = bytes,
       .usage = wanted.usage,
       .sharingMode = is_shared ? vk::SharingMode::eConcurrent : vk::SharingMode::eExclusive,
       .queueFamilyIndexCount = is_shared ? 2U : 0U,
       .pQueueFamilyIndices = families.data()});
  if (is_sparse) {
    memory_ = bind_sparsely(*device_, handle_, wanted);
  } else {
    auto [whole, properties] =
        allocate(*device_, handle_.getMemoryRequirements(), wanted, *handle_);
    handle_.bindMemory(*memory_.emplace_back(std::move(whole)), 0);
    using enum vk::MemoryPropertyFlagBits;
    const vk::MemoryPropertyFlags of_host = eHostVisible | eHostCoherent | eHostCached;
    if (role != buffer_role::array || (properties & of_host) == of_host)
      mapped_ = static_cast<std::byte*>(memory_.front().mapMemory(0, VK_WHOLE_SIZE));
  }
  if (wanted.usage & vk::BufferUsageFlagBits::eShaderDeviceAddress) {
    address_ = device_->handle.getBufferAddress({.buffer = *handle_});
  }
}

}  // namespace fusile::vulkan
