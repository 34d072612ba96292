#include "plan/unrolling.hpp"

#include <algorithm>

namespace fusile::plan {
namespace {

/// Longer code takes more than half a second to compile, and is bound by arithmetic in any form.
constexpr int max_unrolled_cost = 2048;

constexpr int cost_of_load = 2;

/// A reduction that is broadcast back over its rows can be a row stage of the step that reads it.
/// That spares a launch, but a thread for each row moves memory more slowly than two unrolled
/// steps.
constexpr std::int64_t fewest_worth_second_launch = 1 << 19;

void fold_small_row_stages(topological_order& order) {
  std::vector<bool> is_broadcast(order.size());
  std::vector<bool> is_read(order.size());
  std::vector<entry*> last_stages;
  for (std::size_t number = order.size(); number-- > 0;) {
    entry& current = order[number];
    const std::vector<graph::view>& edges = current.node->inputs;
    if (current.is_unrolled() && edges.front().lengths().elements() < fewest_worth_second_launch) {
      if (!is_read[number]) last_stages.push_back(&current);
      if (is_broadcast[number]) {
        fold_instead(current);
        // A reduction of the same rows that ends the work can follow it in that step.
        for (entry* last : last_stages) {
          if (last->node->inputs.front().lengths() == edges.front().lengths()) fold_instead(*last);
        }
      }
    }
    const bool passes_on = is_broadcast[number] && current.node->can_fuse();
    for (std::size_t input = 0; input < edges.size(); ++input) {
      is_read[current.inputs[input]] = true;
      if (passes_on || edges[input].map.is_broadcast()) is_broadcast[current.inputs[input]] = true;
    }
  }
}

}  // namespace

void limit_unrolling(topological_order& order) {
  if (std::ranges::none_of(order.entries, &entry::is_unrolled)) return;
  fold_small_row_stages(order);
  std::vector<int> costs(order.size());
  for (std::size_t number = 0; number < order.size(); ++number) {
    entry& current = order[number];
    int cost = current.node->own_cost();
    for (std::size_t input = 0; input < current.inputs.size(); ++input) {
      const entry& read = order[current.inputs[input]];
      // All the elements of a row share one copy of that row's own reduction.
      const bool is_shared = read.is_unrolled() && current.node->inputs[input].map.is_broadcast();
      cost += read.has_buffer() || is_shared ? cost_of_load : costs[current.inputs[input]];
    }
    if (current.is_unrolled()) cost = unrolled_cost(current, cost);
    if (current.is_unrolled() && cost > max_unrolled_cost) fold_instead(current);
    costs[number] = std::min(cost, max_unrolled_cost + 1);
  }
}

void fold_instead(entry& unrolled) {
  unrolled.unrolled_elements = 0;
  unrolled.will_store = true;
}

int unrolled_cost(const entry& unrolled, int cost_of_inputs) {
  const graph::node& made = *unrolled.node;
  const graph::reducer& fold = made.get<graph::reduction>()->fold;
  const int each = cost_of_inputs + made.cost_of(fold.lift) + made.cost_of(fold.combine);
  return unrolled.unrolled_elements * (each + cost_of_load) + made.cost_of(fold.finish);
}

graph::view folded_slice(const entry& unrolled, std::size_t input, std::int64_t element) {
  const graph::axis_set folded = unrolled.node->get<graph::reduction>()->axes;
  graph::view slice = unrolled.node->inputs[input];
  const graph::layout whole = std::exchange(slice.map, {.offset = slice.map.offset});
  for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
    if (!folded[axis]) slice.map.push_back(whole.lengths[axis], whole.strides[axis]);
  }
  for (std::size_t axis = whole.rank(); axis-- > 0;) {
    if (!folded[axis]) continue;
    slice.map.offset += element % whole.lengths[axis] * whole.strides[axis];
    element /= whole.lengths[axis];
  }
  return slice;
}

}  // namespace fusile::plan
