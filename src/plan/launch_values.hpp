#pragma once

#include <map>

#include "plan/index_map.hpp"

// What changes from one launch of a schedule to the next lies in one list of 64-bit values, and
// steps hold only places in that list. So the second of these statements reuses the first one's
// schedule:
//
//     x.slice({range(0, 100)}) * 2         values {bits of 2, offset 0}
//     x.slice({range(700, 800)}) * 5       values {bits of 5, offset 700}
namespace fusile::plan {

/// The list starts with the graph's `node_values`. The planner adds constants and offsets.
class launch_values {
 public:
  explicit launch_values(const topological_order& order) : values_(order.node_values) {}

  std::span<const std::uint64_t> all() const { return values_; }
  index_map_table& maps() { return maps_; }

  value_ref constant(std::uint64_t bits);

  /// A layout that is the same at every launch.
  access fixed(const graph::layout& map);

  /// The affine part of an index map.
  access affine_part(std::size_t map);

  /// The offset of one of an index map's `divided` layouts.
  value_ref divided_offset(std::size_t map, std::size_t level) { return offset_of(map, level + 1); }

  /// Whether two values are equal. The schedule then serves only launches that give the same
  /// answer.
  bool assume_equal(value_ref a, value_ref b);

  /// Lets the schedule serve only launches at which two values lie as far apart as they do now.
  void assume_distance(value_ref a, value_ref b);

  /// Takes the values of another graph that has the same signature. False if the schedule does not
  /// serve it after all.
  bool rebind(const topological_order& order);

 private:
  /// Whether `b` is `a` plus the distance.
  struct assumption {
    value_ref a;
    value_ref b;
    std::uint64_t distance;
    bool holds;
  };

  /// An index map, and 0 for its affine part or one more than the number of a divided layout.
  using layout_key = std::pair<std::size_t, std::size_t>;

  value_ref offset_of(std::size_t map, std::size_t part);
  std::int64_t current_offset(const layout_key& key) const;
  value_ref append(std::uint64_t bits);

  std::vector<std::uint64_t> values_;
  index_map_table maps_;
  std::map<std::uint64_t, value_ref> constants_;
  std::map<layout_key, value_ref> offsets_;
  std::vector<assumption> assumptions_;
};

}  // namespace fusile::plan
