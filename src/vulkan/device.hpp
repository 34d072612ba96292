#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/backend.hpp"
#include "vulkan/adapter.hpp"

namespace fusile::vulkan {

/// An open device. Buffers and pipelines share it, so that it outlives them.
struct logical_device {
  explicit logical_device(const adapter& opened)
      : physical(opened), handle(opened.create_device()) {}

  const adapter& physical;
  vk::raii::Device handle;
  /// Guards each call on a queue, since transfers and sparse binding may share one with the
  /// kernels.
  mutable std::mutex queue_mutex;
};

using shared_device = std::shared_ptr<const logical_device>;

/// What a buffer is for, which decides where it lives.
enum class buffer_role {
  /// On the device, with an address. Mapped too, if that memory is the host's own.
  array,
  /// Mapped, in host memory that is cached if possible.
  staging,
  /// Mapped, on the device if possible, as every workgroup reads it.
  parameters,
  /// Like staging, with an address, for kernels to write to.
  pinned,
};

/// A buffer with memory of its own. An array that is too large for one allocation gets several,
/// through sparse binding, behind one range of addresses. That uses a queue of the device.
class buffer final : public runtime::allocation {
 public:
  /// Throws `vk::OutOfDeviceMemoryError` or `vk::OutOfHostMemoryError` if there is no room.
  buffer(shared_device device, buffer_role role, std::uint64_t bytes);

  vk::Buffer handle() const { return *handle_; }
  std::uint64_t address() const override { return address_; }

  /// Coherent, so it needs no flush.
  std::byte* mapped() const override { return mapped_; }

 private:
  shared_device device_;
  std::vector<vk::raii::DeviceMemory> memory_;
  vk::raii::Buffer handle_ = nullptr;
  std::uint64_t address_ = 0;
  std::byte* mapped_ = nullptr;
};

inline const buffer& buffer_at(runtime::location place) {
  return static_cast<const buffer&>(*place.memory);
}

}  // namespace fusile::vulkan
