#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <fusile/detail/vector_storage.hpp>

// A vector's elements at host addresses, for functions that run on the host and for raw pointers.
// A vector has at most one such copy, which every thread and every other use of the vector sees.
namespace fusile::algorithms {
class host_copy;
}

namespace fusile::detail {

/// Where the numbers of an element lie in its C++ type.
struct element_layout {
  dtypes types;
  small_vector<std::size_t, 4> offsets;
  std::size_t size = 0;
};

/// Appends the offset from `start` of each leaf of `part`.
template <element T>
void append_offsets(const T& part, const std::byte* start, small_vector<std::size_t, 4>& offsets) {
  const std::size_t first = reinterpret_cast<const std::byte*>(&part) - start;
  if constexpr (part_count<T>() >= 0) {
    std::apply([&](const auto&... parts) { (detail::append_offsets(parts, start, offsets), ...); },
               part);
  } else {
    constexpr std::size_t step = sizeof(T) / leaf_count<T>();
    for (std::size_t offset = 0; offset < sizeof(T); offset += step)
      offsets.push_back(first + offset);
  }
}

template <element T>
element_layout layout_of() {
  element_layout layout{leaf_types<T>(), {}, sizeof(T)};
  const T sample{};
  detail::append_offsets(sample, reinterpret_cast<const std::byte*>(&sample), layout.offsets);
  return layout;
}

/// One call's use of a vector's elements at host addresses. Only the span that is used is fetched,
/// so a call on a small part of a large vector stays cheap.
class host_mapping {
 public:
  host_mapping(std::shared_ptr<vector_storage> source, const element_layout& layout);
  host_mapping(const host_mapping&) = delete;
  host_mapping& operator=(const host_mapping&) = delete;

  /// Undoes the call's writes if they were not kept, unless another user of the addresses may have
  /// made writes among them.
  ~host_mapping();

  const std::shared_ptr<vector_storage>& source() const { return source_; }

  /// Throws if there is no such element.
  template <class T>
  T& at(const char* call, std::int64_t position) {
    if (position < begin_ || position >= end_) reach(call, position);
    return static_cast<T*>(elements_)[position];
  }

  void keep_writes() noexcept { keeps_writes_ = true; }

 private:
  void reach(const char* call, std::int64_t position);

  std::shared_ptr<vector_storage> source_;
  std::shared_ptr<algorithms::host_copy> copy_;
  void* elements_ = nullptr;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  bool keeps_writes_ = false;
};

/// The address of a vector's first element, for any thread to read and write through. It stays
/// valid until the vector is released or outgrows its capacity, and keeps the vector alive. With
/// `on_demand`, the elements are fetched only once the host touches them.
void* expose(const std::shared_ptr<vector_storage>& source, const element_layout& layout,
             bool on_demand);

/// Zeroed memory that becomes a vector when `exposed_at` is first asked for elements in it.
void* expose_untyped(std::size_t bytes);

/// The vector of such elements, and the position in it, that an exposed address belongs to.
std::optional<std::pair<std::shared_ptr<vector_storage>, std::int64_t>> exposed_at(
    const void* address, const element_layout& layout);

/// Releases the vector or untyped memory that is exposed at `address`, and tells if there was one.
bool release_exposed(const void* address);

}  // namespace fusile::detail
