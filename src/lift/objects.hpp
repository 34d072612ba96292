#pragma once

#include <deque>
#include <memory>
#include <variant>

#include <fusile/detail/host_mapping.hpp>

#include "lift/data.hpp"

// What a functor's pointers can point into.
namespace fusile::lift {

/// A local variable, or the words of the thunk's arguments or results.
struct local_object {
  std::int64_t bytes;
  /// The bytes of each of its cells. They shrink when a narrower store is met.
  std::int64_t cell_bytes;
};

/// Memory of the host, which is read while the functor is lifted.
struct host_object {
  std::uintptr_t start;
  /// 0 if its extent is unknown, so that it cannot be indexed.
  std::int64_t bytes = 0;
  /// Whether it is a constant of the program, whose numbers may become part of a kernel.
  bool is_constant = false;

  friend bool operator==(const host_object&, const host_object&) = default;
};

/// The elements of a vector, or one leaf of them, laid out as C++ would.
struct vector_object {
  detail::vector_storage* source;
  detail::element_layout layout;
  /// The number in the vector of the layout's first leaf.
  std::size_t first_leaf = 0;
};

using object = std::variant<local_object, host_object, vector_object>;

/// The objects of one call. They are found as the functor is lifted, and keep their numbers.
class object_table {
 public:
  /// Its first objects are the program's locals, the arguments and the results.
  object_table(const program& code, std::size_t argument_words, std::size_t result_words);

  object& operator[](std::size_t number) { return objects_[number]; }
  std::size_t local_count() const { return local_count_; }
  std::size_t arguments() const { return local_count_ - 2; }
  std::size_t results() const { return local_count_ - 1; }

  std::size_t number_of(host_object wanted);
  std::size_t number_of(vector_object wanted);

  /// A place that stands for a host address. In a vector it is the first element, or a member of
  /// that, and `position` is the number of the element that was meant.
  target locate(std::uintptr_t address, std::optional<std::int64_t>& position);

 private:
  std::deque<object> objects_;
  std::size_t local_count_;
};

/// Whether host memory could be read. A pointer on a path that is never taken may dangle.
bool read_host(std::uintptr_t address, std::span<std::byte> bytes);

}  // namespace fusile::lift
