#pragma once

#include <algorithm>

#include <fusile/detail/lifting.hpp>

#include "lift/vector_access.hpp"

namespace fusile::lift {

/// Follows pointers: into local variables, into the host's memory, and into vectors.
class memory {
 public:
  memory(const detail::lift_request& request, object_table& objects, emitter& out, state& current,
         std::set<detail::vector_storage*>& written);

  /// Whether the cells of a local were too wide, so that the functor must be lifted again.
  bool has_split_cells() const { return has_split_cells_; }

  datum functor();
  datum constant(const std::string& bytes);

  /// The pointer that a number stands for.
  datum resolve(const datum& address);

  /// What `detail::lifted_address` gives.
  datum elements_of(const datum& storage, int leaf);

  template <class Object>
  bool is_in(target place) {
    return std::holds_alternative<Object>(objects_[place.object]);
  }

  template <class Object>
  bool may_be_in(const datum& pointer) {
    return std::ranges::any_of(pointer.targets, [&](target place) { return is_in<Object>(place); });
  }

  /// See `opcode::advance`. `index` is an i64, or undefined if there is none.
  datum advance(datum pointer, const instruction& step, const datum& index);

  /// A number that orders pointers, and differs by their distance within one object.
  datum ordinal(const datum& pointer, const datum& beside);

  datum load(const datum& pointer, value_type type);
  void store(const datum& pointer, std::size_t bytes, const datum& stored);
  datum update(const datum& pointer, const atomic_update& change);

  /// The C string at each of a pointer's targets.
  std::vector<std::string> strings_at(const datum& pointer);

 private:
  using candidate_visitor = std::function<void(std::int64_t offset, const datum& is_used)>;

  location location_of(const datum& pointer, std::size_t number);
  void for_each_candidate(const location& place, std::int64_t extent, std::size_t bytes,
                          const candidate_visitor& visit);
  datum load_local(std::size_t number, const location& place, std::size_t bytes);
  void store_local(std::size_t number, const location& place, std::size_t bytes,
                   const datum& stored);
  void store_leaf(std::size_t cell, std::size_t first, std::size_t bytes, const datum& stored);
  datum load_host(const host_object& source, const location& place, value_type type);
  datum load_host_table(const host_object& source, const location& place, dtype type);
  datum capture(const host_object& source, std::int64_t offset, value_type type);

  const detail::lift_request& request_;
  object_table& objects_;
  emitter& out_;
  state& state_;
  vector_access vectors_;
  std::vector<std::size_t> first_cells_;
  std::map<std::pair<std::uintptr_t, dtype>, array> uploads_;
  bool has_split_cells_ = false;
};

}  // namespace fusile::lift
