#include "plan/routes.hpp"

#include <algorithm>

#include "plan/survey.hpp"

namespace fusile::plan {

pass pass::storing(const graph::node& result) {
  if (const auto* reducing = result.get<graph::reduction>()) {
    return {kind::reduce, result.inputs.front().lengths(), reducing->axes};
  }
  if (result.can_fuse()) return {kind::map, result.lengths};
  return {kind::alone, result.inputs[writes_over_input(result) ? 1 : 0].lengths()};
}

bool route::repeats() const {
  return direct.is_broadcast() || std::ranges::any_of(detours, &graph::layout::is_broadcast);
}

std::size_t route_table::start(const pass& from) {
  return number_of({from, graph::layout::row_major(from.lengths)});
}

std::size_t route_table::start_read(const graph::node& table) {
  return number_of(
      {.detours = {graph::layout::row_major(table.lengths).merged()}, .read = routes_.size()});
}

std::size_t route_table::follow(std::size_t number, const graph::view& edge) {
  if (edge.is_identity()) return number;

  route longer = routes_[number];
  graph::layout& last = longer.detours.empty() ? longer.direct : longer.detours.back();
  if (const auto composed = compose(last, edge.map)) {
    last = *composed;
  } else {
    longer.detours.push_back(edge.map.merged());
  }
  return number_of(std::move(longer));
}

std::size_t route_table::number_of(route wanted) {
  const std::size_t number = std::ranges::find(routes_, wanted) - routes_.begin();
  if (number == routes_.size()) routes_.push_back(std::move(wanted));
  return number;
}

}  // namespace fusile::plan
