#pragma once

#include <compare>
#include <cstddef>
#include <memory>
#include <type_traits>

#include <fusile/detail/host_mapping.hpp>
#include <fusile_thrust/facade.hpp>
#include <fusile_thrust/fallback.hpp>
#include <fusile_thrust/raw_iterators.hpp>
#include <fusile_thrust/renamed.hpp>

// Defined by the CUDA runtime's header, so complete only in a program that includes it.
struct cudaDeviceProp;

namespace fusile::compat {

template <class T, class Properties = cudaDeviceProp>
T* lend_to_host(const vector_iterator<T>& it) {
  static_assert(
      !requires { sizeof(Properties); },
      "here raw_pointer_cast gives a host address, which CUDA cannot use: write "
      "fusile::cuda::lend(vector, stream).data()");
  if (it == vector_iterator<T>()) return nullptr;
  if constexpr (detail::lifts && detail::part_count<std::remove_const_t<T>>() < 0) {
    if (detail::is_lifted()) {
      return static_cast<T*>(detail::lifted_address(it.storage().get(), detail::all_leaves)) +
             it.position();
    }
  }
  const detail::element_layout layout = detail::layout_of<std::remove_const_t<T>>();
  return static_cast<T*>(detail::expose(it.storage(), layout, detail::lifts)) + it.position();
}

/// The position that `lend_to_host` gave this address for.
template <class T, class Properties = cudaDeviceProp>
vector_iterator<T> lender_of(T* address) {
  static_assert(
      !requires { sizeof(Properties); },
      "a device_ptr cannot be made from CUDA's memory: write fusile::cuda::wrap");
  if (address == nullptr) return {};
  if (const auto found = compat::exposed_at(address)) {
    return {found->first, found->second};
  }
  throw error(
      "device_ptr: this address is in no vector of its type: it must come from raw_pointer_cast; "
      "for memory from cudaMalloc write fusile::cuda::wrap");
}

}  // namespace fusile::compat

namespace thrust {

using fusile::device_reference;

/// Elements that no device can hold stay in host memory.
template <class T>
class device_ptr : public iterator_adaptor<device_ptr<T>, T*> {
 public:
  static constexpr unsigned placement =
      fusile::compat::needs_host | fusile::compat::in_device_vector;

  device_ptr() = default;
  device_ptr(std::nullptr_t) {}
  device_ptr(T* address) : device_ptr::iterator_adaptor(address) {}

  template <class U>
    requires std::convertible_to<U*, T*>
  device_ptr(const device_ptr<U>& other) : device_ptr(other.get()) {}

  T* get() const { return this->base(); }
  T* operator->() const { return get(); }
  explicit operator bool() const { return get() != nullptr; }
};

/// A position in a vector.
template <fusile::compat::device_element T>
class device_ptr<T> : public fusile::compat::renamed<device_ptr<T>, fusile::vector_iterator<T>> {
 public:
  device_ptr() = default;
  device_ptr(std::nullptr_t) {}

  template <class U>
    requires std::convertible_to<U*, T*>
  device_ptr(const fusile::vector_iterator<U>& position)
      : device_ptr::renamed(fusile::vector_iterator<T>(position)) {}

  /// The address must come from `get` or `raw_pointer_cast`.
  template <class U>
    requires std::convertible_to<U*, T*>
  explicit device_ptr(U* address) : device_ptr(fusile::compat::lender_of(address)) {}

  T* get() const { return fusile::compat::lend_to_host(*this); }
  T* operator->() const { return get(); }
  explicit operator bool() const { return *this != nullptr; }

  template <class U>
  bool operator==(const device_ptr<U>& other) const {
    using position = fusile::vector_iterator<const T>;
    return position(*this) == position(other);
  }
  bool operator==(std::nullptr_t) const { return *this == device_ptr(); }
};

/// The address of elements of any type, as `raw_pointer_cast` gives it.
template <class Void>
  requires std::is_void_v<Void>
class device_ptr<Void> {
 public:
  device_ptr() = default;
  device_ptr(std::nullptr_t) {}
  explicit device_ptr(Void* address) : address_(address) {}

  template <class T>
    requires std::convertible_to<T*, Void*>
  device_ptr(const device_ptr<T>& typed) : address_(typed.get()) {}

  template <class T>
  explicit operator device_ptr<T>() const {
    return device_ptr<T>(static_cast<T*>(address_));
  }

  Void* get() const { return address_; }
  explicit operator bool() const { return address_ != nullptr; }
  auto operator<=>(const device_ptr&) const = default;

 private:
  Void* address_ = nullptr;
};

template <class T>
device_ptr<T> device_pointer_cast(T* address) {
  return device_ptr<T>(address);
}

template <class T>
device_ptr<T> device_pointer_cast(const device_ptr<T>& position) {
  return position;
}

template <class T>
device_ptr<T> device_pointer_cast(const fusile::vector_iterator<T>& position) {
  return position;
}

/// A host address, which is valid until the vector is destroyed or outgrows its capacity.
template <class Pointer>
auto* raw_pointer_cast(const Pointer& position) {
  return thrust::device_pointer_cast(position).get();
}

template <class T>
T* raw_pointer_cast(T* address) {
  return address;
}

template <class T>
T& raw_reference_cast(device_reference<T> element) {
  return *thrust::raw_pointer_cast(&element);
}

template <class T>
  requires(!requires(T& element) { (&element).storage(); })
T& raw_reference_cast(T& element) {
  return element;
}

/// The elements are zero, or made by their default constructor.
template <class T>
device_ptr<T> device_malloc(std::size_t count) {
  if constexpr (fusile::compat::device_element<T>) {
    const auto storage = std::make_shared<fusile::detail::vector_storage>(
        fusile::detail::leaf_types<T>(), fusile::default_device());
    storage->resize("device_malloc", static_cast<std::int64_t>(count));
    const fusile::vector_iterator<T> first(storage, 0);
    if constexpr (fusile::detail::any_record<T>) fusile::fill_n(first, count, T{});
    return first;
  } else {
    return new T[count]();
  }
}

inline device_ptr<void> device_malloc(std::size_t bytes) {
  return device_ptr<void>(fusile::detail::expose_untyped(bytes));
}

template <class Pointer>
void device_free(const Pointer& first) {
  if constexpr (fusile::detail::device_iterator<Pointer>) {
    if (thrust::device_pointer_cast(first)) first.storage()->release();
  } else if (first && !fusile::detail::release_exposed(first.get())) {
    if constexpr (std::is_void_v<std::remove_pointer_t<decltype(first.get())>>) {
      throw fusile::error("device_free: this address did not come from device_malloc");
    } else {
      delete[] first.get();
    }
  }
}

/// Sets `count` elements in memory that is there already.
template <class T>
device_ptr<T> device_new(device_ptr<void> memory, const T& value, std::size_t count = 1) {
  const auto first = static_cast<device_ptr<T>>(memory);
  std::uninitialized_fill_n(first.get(), count, value);
  return first;
}

template <class T>
device_ptr<T> device_new(device_ptr<void> memory, std::size_t count = 1) {
  return thrust::device_new<T>(memory, T(), count);
}

template <class T>
device_ptr<T> device_new(std::size_t count = 1) {
  return thrust::device_malloc<T>(count);
}

template <class T>
void device_delete(const device_ptr<T>& first, std::size_t /*count*/ = 1) {
  thrust::device_free(first);
}

template <class T>
struct device_allocator {
  using value_type = T;
  using pointer = device_ptr<T>;
  using const_pointer = device_ptr<const T>;
  using size_type = std::size_t;

  pointer allocate(size_type count) { return thrust::device_malloc<T>(count); }
  void deallocate(const pointer& first, size_type /*count*/) { thrust::device_free(first); }
};

template <class T>
using device_malloc_allocator = device_allocator<T>;

}  // namespace thrust
