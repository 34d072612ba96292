#pragma once

#include <memory>
#include <utility>

#include "cuda/api.hpp"

namespace fusile::cuda {

/// Like `check`, for work on a context or its stream. A failure there may leave a step half done,
/// so this throws `runtime::device_lost`.
void check_queued(CUresult result, std::string_view action);

/// A hold on a device's primary context, the one that the CUDA runtime API uses too.
class context {
 public:
  explicit context(CUdevice device);
  context(const context&) = delete;
  context& operator=(const context&) = delete;
  ~context();

  /// Throws `error` in a forked child, and `runtime::device_reset` if the program has reset the
  /// device. That destroys every handle of the context, and even unmaps its pinned memory.
  void check_alive() const;

  /// Makes the context current on this thread, then restores the caller's own. It checks the
  /// context first.
  class scope {
   public:
    explicit scope(const context& entered);
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope();
  };

  /// Destroys a handle of this context, unless the context is gone or the process has forked.
  template <class Handle>
  void release(CUresult (*destroy)(Handle), Handle handle) const noexcept {
    if (!try_to_enter()) return;
    destroy(handle);
    leave();
  }

 private:
  bool try_to_enter() const noexcept;
  static void leave() noexcept;

  CUdevice device_;
  CUcontext handle_ = nullptr;

  /// A context that is reset keeps its handle, and may be started again. So a reset is known by the
  /// loss of this allocation, whose id no later one shares.
  CUdeviceptr witness_ = 0;
  unsigned long long witness_id_ = 0;
};

/// Owns a handle, and keeps its context alive.
template <class Handle>
class owned {
 public:
  owned(std::shared_ptr<const context> owner, Handle handle, CUresult (*destroy)(Handle))
      : owner_(std::move(owner)), handle_(handle), destroy_(destroy) {}
  owned(owned&&) noexcept = default;
  owned& operator=(owned&&) = delete;
  ~owned() {
    if (owner_) owner_->release(destroy_, handle_);
  }

  Handle get() const { return handle_; }

 private:
  std::shared_ptr<const context> owner_;
  Handle handle_;
  CUresult (*destroy_)(Handle);
};

}  // namespace fusile::cuda
