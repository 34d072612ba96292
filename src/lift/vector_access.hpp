#pragma once

#include <set>

#include "lift/objects.hpp"
#include "lift/state.hpp"

namespace fusile::lift {

/// An atomic operation. `code` is LLVM's number for it, unless there is an `expected` value.
struct atomic_update {
  std::int64_t code = 0;
  value_type type;
  datum operand;
  std::optional<datum> expected = {};
};

/// A place in an object, with the multiple of its stride, and the condition under which it is used.
struct location {
  std::int64_t offset;
  std::int64_t stride;
  std::optional<value> steps;
  datum is_used;
};

/// Reads and writes the elements of vectors. Every access is checked against the vector's size.
class vector_access {
 public:
  /// `written` is what earlier attempts have found the functor to write.
  vector_access(const char* call, const device& where, emitter& out, state& current,
                std::set<detail::vector_storage*>& written)
      : call_(call), where_(where), out_(out), state_(current), written_(written) {}

  datum load(const vector_object& source, const location& place, std::size_t bytes);
  void store(const vector_object& target, const location& place, std::size_t bytes,
             const datum& stored);
  /// Gives the value from before.
  datum update(const vector_object& target, const location& place, const atomic_update& change);

 private:
  /// The part of an access that lies in one leaf.
  struct piece {
    const array& column;
    /// The u64 number of the element or, if the vector lacks that, of one that it has.
    value element;
    std::size_t offset_in_leaf;
    std::size_t offset_in_access;
    std::size_t bytes;
    datum is_used;
  };

  /// Fails if `element` is used and the vector lacks it. Gives what `piece::element` holds.
  value checked(const vector_object& whole, value element, const datum& is_used,
                std::string_view verb);
  void for_each_piece(const vector_object& whole, const location& place, std::size_t bytes,
                      std::string_view verb, const std::function<void(const piece&)>& visit);
  const ops::columns& columns_of(detail::vector_storage& source);
  datum may_change(const piece& part);
  static value index_of(const piece& part, std::size_t offset, std::size_t bytes);
  value update_at(std::size_t table, value index, const atomic_update& change);

  const char* call_;
  device where_;
  emitter& out_;
  state& state_;
  std::set<detail::vector_storage*>& written_;
  std::map<detail::vector_storage*, ops::columns> columns_;
};

}  // namespace fusile::lift
