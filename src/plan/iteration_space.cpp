#include "plan/iteration_space.hpp"

#include <algorithm>

namespace fusile::plan {
namespace {

using kind = iteration_space::kind;

/// The last entry that a status word needs and that the other roots need too, or 0.
std::size_t last_shared_entry(const topological_order& order, std::size_t status) {
  std::size_t last = 0;
  std::vector<bool> is_needed(status + 1 - order.first_check_entry);
  is_needed.back() = true;
  for (std::size_t number = status + 1; number-- > order.first_check_entry;) {
    if (!is_needed[number - order.first_check_entry]) continue;
    for (const std::size_t input : order[number].inputs) {
      if (input < order.first_check_entry) {
        last = std::max(last, input);
      } else {
        is_needed[input - order.first_check_entry] = true;
      }
    }
  }
  return last;
}

iteration_space space_of_status(const topological_order& order, std::size_t status) {
  const shape& checked = order[status].node->inputs.front().lengths();
  for (std::size_t number = last_shared_entry(order, status); number < order.first_check_entry;
       ++number) {
    if (!order[number].will_store) continue;
    iteration_space space = space_of(order, number);
    if (space.does != kind::whole_buffers && space.lengths.elements() == checked.elements())
      return space;
  }
  return {kind::map, checked};
}

}  // namespace

iteration_space space_of(const topological_order& order, std::size_t number) {
  const graph::node& result = *order[number].node;
  if (order[number].can_fuse()) return {kind::map, result.lengths()};
  if (const auto* reducing = result.get<graph::reduction>()) {
    return {kind::reduce, result.inputs.front().lengths(), reducing->axes};
  }
  if (result.get<graph::status>() != nullptr) return space_of_status(order, number);
  const std::size_t first = result.writes_over_input() ? 1 : 0;
  return {result.streams(first) ? kind::alone : kind::whole_buffers,
          result.inputs[first].lengths()};
}

}  // namespace fusile::plan
