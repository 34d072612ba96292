#include <fusile/algorithms/compact.hpp>
#include <fusile/algorithms/scan.hpp>
#include <fusile/elementwise.hpp>

#include "algorithms/runs.hpp"
#include "algorithms/totals.hpp"

namespace fusile::detail {

using namespace algorithms;
using algorithms::joined;

columns running_totals(const char* call, const columns& items, const scan_rules& rules) {
  const bool has_keys = rules.runs.has_value();
  const array starts = has_keys ? first_of_runs(call, *rules.runs)
                                : counting(call, items[0].size(), items[0].device()) == 0;
  const partial_totals totals(call, items, *rules.combine);
  const columns& own = totals.states();
  const columns state = has_keys ? joined(own, {starts}) : own;
  const traced_function combine = has_keys ? restarting(own, totals.combine()) : totals.combine();
  const columns payload = rules.is_exclusive ? columns{starts} : columns();

  const auto result = [&](composer& f, const values& given) {
    values total = part_of(given, rules.is_exclusive ? state.size() : 0, own.size());
    if (rules.initial.empty()) return totals.to_element(f, total);
    values initial;
    for (const scalar leaf : rules.initial) initial.push_back(f.parameter(leaf));
    total = f.inline_function(totals.combine(), joined(totals.from_element(f, initial), total));
    total = totals.to_element(f, total);
    return rules.is_exclusive ? select_element(given.back(), initial, total) : total;
  };
  const traced_function finish = function_on(joined(joined(state, state), payload), result);
  return ops::scan(call, {state, &combine, payload, &finish});
}

}  // namespace fusile::detail
