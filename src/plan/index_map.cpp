#include "plan/index_map.hpp"

#include <algorithm>

#include "plan/unrolling.hpp"

namespace fusile::plan {
namespace {

bool differs_only_in_offsets(const index_map& a, const index_map& b) {
  const auto is_alike = [](const graph::layout& x, const graph::layout& y) {
    return x.lengths == y.lengths && x.strides == y.strides;
  };
  return is_alike(a.affine, b.affine) && std::ranges::equal(a.divided, b.divided, is_alike);
}

index_map continued(const index_map& map, const entry& reader, std::size_t input, int element) {
  if (!reader.is_unrolled()) return map.through(reader.node->inputs[input]);
  index_map longer = map.through(folded_slice(reader, input, element));
  longer.parts *= reader.unrolled_elements;
  return longer;
}

}  // namespace

index_map index_map::through(const graph::view& edge) const {
  index_map longer = *this;
  if (edge.is_identity()) return longer;
  graph::layout& last = longer.divided.empty() ? longer.affine : longer.divided.back();
  if (auto composed = compose(last, edge.map)) {
    last = std::move(*composed);
  } else {
    longer.divided.push_back(edge.map.merged());
  }
  if (edge.slice_id != 0) longer.slices.push_back(edge.slice_id);
  return longer;
}

bool index_map::repeats() const {
  return affine.is_broadcast() || std::ranges::any_of(divided, &graph::layout::is_broadcast);
}

std::size_t index_map_table::start(const iteration_space& from) {
  return number_of({from, graph::layout::row_major(from.lengths)});
}

std::size_t index_map_table::start_read(const graph::node& table, const iteration_space& from) {
  return number_of({.from = from,
                    .divided = {graph::layout::row_major(table.lengths()).merged()},
                    .read = maps_.size()});
}

std::size_t index_map_table::follow(std::size_t number, const topological_order& order,
                                    std::size_t reader, std::size_t input, int element) {
  const entry& holder = order[reader];
  if (!holder.is_unrolled() && holder.node->inputs[input].is_identity()) return number;
  const std::size_t known = maps_.size();
  const std::size_t found = number_of(continued(maps_[number], holder, input, element));
  if (!maps_[found].slices.empty())
    derivations_.push_back({number, reader, input, element, found, found == known});
  return found;
}

bool index_map_table::move_slices(const topological_order& order) {
  for (const auto& [from, reader, input, element, to, is_first] : derivations_) {
    index_map moved = continued(maps_[from], order[reader], input, element);
    if (is_first ? !differs_only_in_offsets(moved, maps_[to]) : moved != maps_[to]) return false;
    maps_[to] = std::move(moved);
  }
  return true;
}

std::size_t index_map_table::number_of(index_map wanted) {
  std::uint64_t hash =
      wanted.affine.offset + 31 * wanted.from.lengths.elements() + wanted.read.value_or(0);
  for (const std::uint64_t id : wanted.slices) hash = 1'000'003 * hash + id;
  for (auto [next, end] = numbers_by_hash_.equal_range(hash); next != end; ++next) {
    if (maps_[next->second] == wanted) return next->second;
  }
  maps_.push_back(std::move(wanted));
  return numbers_by_hash_.emplace(hash, maps_.size() - 1)->second;
}

}  // namespace fusile::plan
