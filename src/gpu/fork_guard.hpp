#pragma once

#include <atomic>
#include <string_view>

namespace fusile::gpu {

/// Remembers the process that loaded a driver. The driver's threads and its link to the device do
/// not survive a fork, so a call from a child could hang, or harm the parent's work.
class fork_guard {
 public:
  /// `driver_name` must outlive the guard. For `outlives_statics`, see runtime/exit.hpp.
  explicit fork_guard(std::string_view driver_name, bool outlives_statics = false);

  bool in_child() const;
  bool outlives_statics() const { return outlives_statics_; }

  /// Throws `error` in a child. Unless the driver outlives the program's static objects, it also
  /// does once exit has passed the last `guard_exit`.
  void check() const;

  /// Call it after a driver may have registered exit handlers, on a guard that is never destroyed.
  /// NVIDIA's Vulkan driver crashes when it is called after its own, and in a child they end the
  /// parent's session too. So a child's exit stops here.
  void guard_exit() const;

 private:
  std::string_view driver_name_;
  unsigned forks_at_start_;
  bool outlives_statics_;
  mutable std::atomic<bool> is_exiting_ = false;
};

}  // namespace fusile::gpu
