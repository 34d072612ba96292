#pragma once

#include <memory>
#include <span>
#include <vector>

#include <fusile/detail/host_mapping.hpp>

#include "algorithms/element_cache.hpp"

namespace fusile::algorithms {

/// One span of a vector's elements as C++ objects at fixed host addresses, which the program may
/// write at any time. A second copy holds them as the device has them, so that such writes can be
/// found. The vector's lock guards everything but the objects themselves.
class host_copy {
 public:
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a std::vector would touch every page.
  using memory = std::shared_ptr<std::byte[]>;

  /// With `contents`, the span is all of those, and the device has zeros.
  host_copy(detail::element_layout layout, std::int64_t capacity, const memory& contents = {});

  /// A copy that is exposed but absent; see `is_absent`.
  static std::shared_ptr<host_copy> absent(const detail::element_layout& layout,
                                           std::int64_t capacity);

  const detail::element_layout& layout() const { return layout_; }
  std::byte* data() const { return current_.get(); }
  std::int64_t capacity() const { return capacity_; }
  std::int64_t begin() const { return begin_; }
  std::int64_t end() const { return end_; }
  bool holds(std::int64_t position) const { return begin_ <= position && position < end_; }

  detail::scalars get(std::int64_t position) const;

  /// Takes a value that the device's side has been given too.
  void set(std::int64_t position, const detail::scalars& value) noexcept;

  /// Fetches what the span lacks of a range, and anything between the two.
  void extend(const char* call, element_cache& source, std::int64_t first, std::int64_t end);

  /// Gives the device what the program has written in a range.
  void send(const char* call, element_cache& target, std::int64_t first, std::int64_t end);

  /// Elements from the device, laid out as they are here.
  struct block {
    std::int64_t first = 0;
    std::vector<std::byte> bytes;
  };

  block fetch(const char* call, vector_buffer& source, std::int64_t first, std::int64_t end) const;

  /// Stores a block that lies in the span. If it `has_gaps`, the device has written only some of
  /// its elements, and another thread may be writing the others here.
  void store(const block& fetched, bool has_gaps) noexcept;

  /// Follows the vector's size, which is within the capacity.
  void resize(std::int64_t count) noexcept;

  /// Whether raw pointers are out, but only the device has the elements. The span is then empty,
  /// and the host faults if it touches the addresses; see algorithms/page_faults.hpp.
  bool is_absent() const { return is_absent_; }

  /// Fetches all of an absent copy.
  void restore(const char* call, element_cache& source);

  /// Sends the program's writes and, if it was made absent and no call is using it, is absent
  /// again.
  void retract(const char* call, element_cache& target);

  /// Whether raw pointers are out. The span is then the whole vector, unless it is absent.
  bool is_exposed = false;

  /// How many calls are using it.
  int mappings = 0;

  /// Whether its unsent writes may come from more than one call, so that none can be undone.
  bool is_shared = false;

 private:
  std::span<std::byte> pages() const { return {data(), offset_of(capacity_) + 1}; }
  std::size_t offset_of(std::int64_t position) const { return position * layout_.size; }
  void download(const char* call, vector_buffer& source, std::int64_t first,
                std::span<std::byte> elements) const;

  detail::element_layout layout_;
  std::int64_t capacity_;
  memory current_;
  memory on_device_;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  bool is_absent_ = false;
  /// Whether `current_` is a mapping of its own.
  bool has_own_pages_ = false;
};

}  // namespace fusile::algorithms
