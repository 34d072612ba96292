#include <fusile/algorithms/reduce.hpp>

#include "algorithms/recognize.hpp"
#include "algorithms/runs.hpp"
#include "algorithms/totals.hpp"
#include "ops/nodes.hpp"

namespace fusile::algorithms {
namespace {

using detail::end_of_order;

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
        return select_element(f.inline_function(less, compared).front(),
                              part_of(both, state.size()), both);
      });
  const traced_function position =
      function_on(joined(state, state),
                  [&](composer&, const values& all) { return values{all[items.size()]}; });
  return ops::scan_total(call, {state, &keep_better, {}, &position}).front();
}

}  // namespace
}  // namespace fusile::algorithms

namespace fusile::detail {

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
                                      vector_storage* keys_output, vector_storage* values_output,
                                      std::int64_t capacity) {
  const bool is_equality = algorithms::is_plain_equality(*same);
  const algorithms::partial_totals totals(call, values, *combine);
  const columns runs = algorithms::reduce_runs(
      call, keys, next_keys, is_equality ? nullptr : same.get(), totals.states(), totals.combine(),
      {keys_output, values_output}, capacity);
  return {algorithms::part_of(runs, 0, keys.size()),
          totals.to_elements(call, algorithms::part_of(runs, keys.size()))};
}

}  // namespace fusile::detail
