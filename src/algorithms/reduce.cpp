#include <fusile/algorithms/reduce.hpp>

#include "algorithms/recognize.hpp"
#include "algorithms/runs.hpp"
#include "ops/nodes.hpp"
#include "ops/reducers.hpp"

namespace fusile::algorithms {
namespace {

using detail::end_of_order;

array fold_in_any_order(const char* call, const array& x, scalar initial,
                        const plain_operation& operation) {
  const auto add_initial = [&](value total, scalars& parameters) {
    parameters.push_back(initial.astype(operation.type));
    return emit(operation.code, total.owner->parameter(operation.type, 0), total);
  };
  const scalar neutral = ops::neutral_element(operation.code, operation.type);
  graph::reduction work{ops::monoid(x.dtype(), operation.code, neutral, x.dtype(), add_initial),
                        0b1};
  return ops::add_array(call, x.device(), std::move(work), {}, x.dtype(), {x.state().values});
}

columns fold_in_order(const char* call, const columns& items, const detail::scalars& initial,
                      const traced_function& combine) {
  const traced_function finish =
      function_on(joined(items, items), [&](composer& f, const values& totals) {
        values start;
        for (const scalar leaf : initial) start.push_back(f.parameter(leaf));
        return f.call(combine, joined(start, part_of(totals, 0, items.size())));
      });
  return ops::scan_total(call, {items, &combine, {}, &finish});
}

array position_of(const char* call, end_of_order wanted, const columns& items,
                  const traced_function& less) {
  if (const auto order = plain_order(less)) {
    const bool is_least = (wanted == end_of_order::least) == (order == direction::ascending);
    return is_least ? argmin(items.front()) : argmax(items.front());
  }

  const std::int64_t count = items.front().size();
  const array positions = counting(call, count, items.front().device());
  const columns state = joined(items, {ops::converted(call, positions, index_type(count))});
  const traced_function keep_better =
      function_on(joined(state, state), [&](composer& f, const values& both) {
        const values earlier = part_of(both, 0, items.size());
        const values later = part_of(both, state.size(), items.size());
        const values compared =
            wanted == end_of_order::least ? joined(later, earlier) : joined(earlier, later);
        return select_element(f.call(less, compared).front(), part_of(both, state.size()), both);
      });
  const traced_function position =
      function_on(joined(state, state),
                  [&](composer&, const values& all) { return values{all[items.size()]}; });
  return ops::scan_total(call, {state, &keep_better, {}, &position}).front();
}

}  // namespace
}  // namespace fusile::algorithms

namespace fusile::detail {

scalars fold(const char* call, const columns& values, const scalars& initial,
             const function_ptr& combine) {
  if (values.front().size() == 0) return initial;
  const auto operations = algorithms::plain_operations(*combine);
  if (operations.empty()) return fetch(algorithms::fold_in_order(call, values, initial, *combine));

  columns totals;
  for (std::size_t i = 0; i < values.size(); ++i) {
    totals.push_back(algorithms::fold_in_any_order(call, values[i], initial[i], operations[i]));
  }
  return fetch(totals);
}

std::vector<std::int64_t> find_extremes(const char* call, const columns& values,
                                        const function_ptr& less,
                                        std::initializer_list<end_of_order> wanted) {
  if (values.front().size() == 0) return {0};
  columns positions;
  for (const end_of_order end : wanted) {
    positions.push_back(algorithms::position_of(call, end, values, *less));
  }
  std::vector<std::int64_t> found;
  for (const scalar position : fetch(positions)) found.push_back(position.as<std::int64_t>());
  return found;
}

std::pair<columns, columns> fold_runs(const char* call, const columns& keys,
                                      const columns& next_keys, const columns& values,
                                      const function_ptr& same, const function_ptr& combine,
                                      std::int64_t room) {
  const bool is_equality = algorithms::is_plain_equality(*same);
  const columns runs = algorithms::reduce_runs(
      call, keys, next_keys, is_equality ? nullptr : same.get(), values, *combine, room);
  return {algorithms::part_of(runs, 0, keys.size()), algorithms::part_of(runs, keys.size())};
}

}  // namespace fusile::detail
