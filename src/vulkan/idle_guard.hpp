#pragma once

#include <memory>
#include <mutex>

#include "vulkan/device.hpp"

namespace fusile::vulkan {

/// Keeps a device from idling while its kernels compile. NVIDIA's driver lowers the clock to a
/// sixth after about 2 s of little work, and the calls that follow a long compile would run at that
/// speed.
class idle_guard {
 public:
  explicit idle_guard(shared_device device) : device_(std::move(device)) {}

  /// While any such token lives, the device's spare queue runs commands that occupy next to none of
  /// the hardware. It does nothing on a device that has no such queue. Safe from any thread.
  std::shared_ptr<void> hold();

 private:
  shared_device device_;
  std::mutex token_mutex_;
  std::weak_ptr<void> token_;

  /// A new token's thread may start before the last one's has ended.
  std::mutex queue_mutex_;
};

}  // namespace fusile::vulkan
