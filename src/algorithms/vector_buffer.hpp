#pragma once

#include <optional>

#include "ops/primitives.hpp"

namespace fusile::algorithms {

/// The elements of a vector on its device: for each number of an element one array, which may have
/// spare capacity and is updated region by region.
///
/// The latest write to a range stays pending until something needs the whole array. So a range that
/// is written and then read back fuses, and one that is written and then kept by a resize is never
/// copied. No method that throws changes an element, and a copy of this is a cheap snapshot.
class vector_buffer {
 public:
  vector_buffer(dtypes types, const device& where) : types_(std::move(types)), where_(where) {}

  const dtypes& types() const { return types_; }
  const device& where() const { return where_; }
  std::int64_t size() const { return size_; }
  std::int64_t capacity() const;
  bool has_pending_write() const { return pending_.count > 0; }

  /// From here on, all elements are zero.
  std::int64_t written_end() const;

  /// Obtains memory for `count` elements, and keeps it from then on.
  void reserve(const char* call, std::int64_t count);

  /// New elements are zero.
  void resize(std::int64_t count) noexcept;

  /// Becomes `values`, on their device.
  void assign(ops::columns values) noexcept;

  // Ranges and positions must lie within the size.

  ops::columns read(const char* call, std::int64_t first, std::int64_t count);
  void write(const char* call, std::int64_t first, ops::columns values);
  void write_strided(const char* call, std::int64_t first, std::int64_t step,
                     const ops::columns& values);

  /// See `ops::scatter`. `known` may repeat the positions, if they rise and the host has them.
  void scatter(const char* call, const array& positions, const ops::columns& values,
               std::span<const std::int64_t> known = {});

  /// Applies the pending write, and gives every element a place in the arrays.
  void flush(const char* call);

  /// The arrays with their spare capacity, stored in memory that nothing else refers to, so that a
  /// kernel may write to it.
  ops::columns exclusive(const char* call);

  /// The same, if they are so already, and hold every element.
  std::optional<ops::columns> if_exclusive();

  void shrink_to_fit(const char* call);

 private:
  struct pending_write {
    std::int64_t first = 0;
    std::int64_t count = 0;

    /// Longer than `count`, after a resize.
    ops::columns values;

    std::int64_t end() const { return first + count; }
  };

  std::int64_t length() const { return arrays_.empty() ? 0 : arrays_.front().size(); }
  /// Whether the arrays are reserved memory that values of this length would not make up for.
  bool keeps_arrays(std::int64_t count) const { return count < reserved_ && length() >= reserved_; }
  bool updates_in_place() const;
  bool is_exclusive(array& leaf) const;
  bool holds_already(std::int64_t first, const ops::columns& values) const;
  ops::columns zeros(const char* call, std::int64_t count) const;
  ops::columns moved_to_buffers(const char* call, std::int64_t count) const;
  ops::columns grown(const char* call) const;
  ops::columns stored(const char* call) const;

  dtypes types_;
  device where_;
  std::int64_t size_ = 0;
  std::int64_t reserved_ = 0;

  /// Under the pending write, the elements are the first `filled_` of these, and then zeros.
  ops::columns arrays_;
  std::int64_t filled_ = 0;
  pending_write pending_;

  /// Whether `arrays_` are updates of memory that `flush` has obtained.
  bool is_allocated_ = false;
};

/// The values for a whole vector. A few out of a large buffer become a lazy copy, so that the
/// vector does not keep that buffer alive for good.
detail::columns detached(const char* call, detail::columns values);

}  // namespace fusile::algorithms
