#include "plan/launch_values.hpp"

#include <algorithm>

namespace fusile::plan {

value_ref launch_values::constant(std::uint64_t bits) {
  const auto known = constants_.find(bits);
  return known != constants_.end() ? known->second : constants_[bits] = append(bits);
}

access launch_values::fixed(const graph::layout& map) {
  return {map.strides, constant(map.offset), map.offset};
}

access launch_values::affine_part(std::size_t map) {
  if (maps_[map].slices.empty()) return fixed(maps_[map].affine);
  return {maps_[map].affine.strides, offset_of(map, 0), {}};
}

bool launch_values::assume_equal(value_ref a, value_ref b) {
  if (a == b) return true;
  assumptions_.push_back({a, b, 0, values_[a.number] == values_[b.number]});
  return assumptions_.back().holds;
}

void launch_values::assume_distance(value_ref a, value_ref b) {
  assumptions_.push_back({a, b, values_[b.number] - values_[a.number], true});
}

bool launch_values::rebind(const topological_order& order) {
  if (!maps_.move_slices(order)) return false;
  std::ranges::copy(order.node_values, values_.begin());
  for (const auto& [key, offset] : offsets_) values_[offset.number] = current_offset(key);
  return std::ranges::all_of(assumptions_, [&](const assumption& made) {
    return (values_[made.a.number] + made.distance == values_[made.b.number]) == made.holds;
  });
}

value_ref launch_values::offset_of(std::size_t map, std::size_t part) {
  const layout_key key(map, part);
  const auto known = offsets_.find(key);
  return known != offsets_.end() ? known->second : offsets_[key] = append(current_offset(key));
}

std::int64_t launch_values::current_offset(const layout_key& key) const {
  const auto [map, part] = key;
  return part == 0 ? maps_[map].affine.offset : maps_[map].divided[part - 1].offset;
}

value_ref launch_values::append(std::uint64_t bits) {
  values_.push_back(bits);
  return value_ref{} + (values_.size() - 1);
}

}  // namespace fusile::plan
