#pragma once

#include <cstddef>
#include <vector>

#include <fusile/device.hpp>

namespace fusile::detail {
void* allocate_pinned(const device& where, std::size_t bytes);
void free_pinned(const device& where, void* first) noexcept;
}  // namespace fusile::detail

namespace fusile::core {

/// Allocates host memory that one device copies from and to directly, at the full speed of its
/// link. Allocating and freeing are slow, and may wait for the device, so keep such memory for
/// reuse. Throws `out_of_memory`.
template <class T>
class pinned_allocator {
 public:
  using value_type = T;

  pinned_allocator() = default;
  pinned_allocator(const core::device& where) : where_(where) {}

  template <class Other>
  pinned_allocator(const pinned_allocator<Other>& other) : where_(other.device()) {}

  const core::device& device() const { return where_; }

  T* allocate(std::size_t count) {
    return static_cast<T*>(detail::allocate_pinned(where_, count * sizeof(T)));
  }
  void deallocate(T* first, std::size_t /*count*/) noexcept { detail::free_pinned(where_, first); }

  friend bool operator==(const pinned_allocator&, const pinned_allocator&) = default;

 private:
  core::device where_ = default_device();
};

/// A `std::vector` in such memory: `pinned_vector<float> batch(count[, device])`.
template <class T>
using pinned_vector = std::vector<T, pinned_allocator<T>>;

}  // namespace fusile::core
