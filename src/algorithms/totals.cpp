#include "algorithms/totals.hpp"

#include <fusile/elementwise.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/runs.hpp"
#include "ops/reducers.hpp"

namespace fusile::algorithms {

graph::reducer fold_for(op code, dtype element, dtype result) {
  return ops::total(element, for_type(code, result), result);
}

graph::reducer unfinished(graph::reducer fold) {
  graph::builder code;
  fold.finish = code.finish(code.arguments(fold.finish.arguments));
  return fold;
}

columns lifted(const char* call, const array& x, const graph::reducer& fold) {
  const bool is_own_state = fold.lift.body.size() == 1;
  return is_own_state ? columns{x} : ops::map(call, {{fold.lift}}, {x});
}

columns totals_along(const char* call, columns states, std::size_t axis, const graph::reducer& fold,
                     std::optional<array> starts) {
  const array first = states.front();
  const std::size_t last = first.ndim() - 1;
  const std::int64_t length = first.shape()[axis];
  if (!starts && length < first.size()) starts = counting(call, length, first.device()) == 0;

  for (array& column : states) column = move_axis(column, axis, last);
  traced_function combine{{fold.combine}};
  if (starts) {
    combine = restarting(states, combine);
    states.push_back(*starts);
  }
  const traced_function finish =
      function_on(joined(states, states), [&](composer& f, const values& given) {
        return f.code().call(fold.finish, part_of(given, 0, fold.identity.size()));
      });
  columns totals = ops::scan(call, {states, &combine, {}, &finish});
  for (array& column : totals) column = move_axis(column, last, axis);
  return totals;
}

}  // namespace fusile::algorithms
