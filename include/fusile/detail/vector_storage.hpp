#pragma once

#include <cstdint>
#include <memory>

#include <fusile/detail/range.hpp>

namespace fusile::detail {

struct vector_state;

/// The elements of a `device_vector`, which its iterators share. Safe from any thread. No method
/// that throws changes an element or the size.
class vector_storage {
 public:
  vector_storage(const dtypes& types, const device& where);
  vector_storage(const vector_storage&) = delete;
  vector_storage& operator=(const vector_storage&) = delete;
  ~vector_storage();

  std::int64_t size() const;
  std::int64_t capacity() const;
  device where() const;
  const dtypes& types() const;

  /// Throws if there is no element at `position`, as `get` and `set` do.
  void check_position(std::int64_t position) const;

  scalars get(std::int64_t position);
  void set(std::int64_t position, const scalars& value);
  void push_back(const scalars& value);

  /// New elements are zero.
  void resize(const char* call, std::int64_t count);

  /// Throws `out_of_memory` if the device has no room for that many.
  void reserve(std::int64_t count);

  /// Throws unless the selected elements exist, and calls them `role`. Indices are not checked.
  void check(const selection& part, const char* role) const;

  columns read(const selection& part);
  columns read_all(const char* call);

  /// Becomes `values`, on their device. Throws unless they are 1-d and of this vector's types.
  void assign(const char* call, const columns& values);

  /// Replaces `removed` elements with any number of others.
  void splice(const char* call, std::int64_t position, std::int64_t removed, const columns& values);

  /// Lets go of memory that holds no element.
  void shrink_to_fit();

  /// Lets go of all elements and memory, which ends the life of any raw pointer.
  void release();

  /// The library's side of the handle.
  vector_state& state() const { return *state_; }

 private:
  std::unique_ptr<vector_state> state_;
};

/// Exchanges two elements, or throws and changes neither.
void swap_elements(vector_storage& a, std::int64_t in_a, vector_storage& b, std::int64_t in_b);

/// The position of the first elements that are not equal, or the shorter length. Waits.
std::int64_t equal_prefix(vector_storage& a, vector_storage& b);

}  // namespace fusile::detail
