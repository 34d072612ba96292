#include "algorithms/totals.hpp"

#include <fusile/elementwise.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/recognize.hpp"
#include "algorithms/runs.hpp"
#include "ops/complex.hpp"
#include "ops/reducers.hpp"
#include "runtime/device.hpp"

namespace fusile::algorithms {
namespace {

/// Whether the rows are enough to fill a GPU with a warp for each, and so short that their totals
/// stay accurate when added one after another.
bool suits_row_scan(const array& x, std::int64_t length) {
  constexpr std::int64_t fewest_rows = 2048;
  constexpr std::int64_t longest_row = 1 << 15;
  return length > 0 && length <= longest_row && x.size() / length >= fewest_rows &&
         x.device().state().facts().scans_rows;
}

}  // namespace

graph::reducer fold_for(op code, dtype element, dtype result) {
  if (is_complex(result)) return ops::complex_total(code, component_type(result));
  return ops::total(element, for_type(code, result), result);
}

graph::reducer unfinished(graph::reducer fold) {
  graph::builder code;
  fold.finish = code.finish(code.arguments(fold.finish.arguments));
  return fold;
}

columns lifted(const char* call, const array& x, const graph::reducer& fold) {
  const columns parts = ops::parts_of(x);
  const bool is_own_state = fold.lift.body.size() == parts.size();
  return is_own_state ? parts : ops::map(call, {{fold.lift}}, parts);
}

columns totals_along(const char* call, columns states, std::size_t axis, const graph::reducer& fold,
                     std::optional<array> starts) {
  const array first = states.front();
  const std::size_t last = first.ndim() - 1;
  const std::int64_t length = first.shape()[axis];
  const bool by_rows = !starts && suits_row_scan(first, length);
  if (!starts && !by_rows && length < first.size())
    starts = counting(call, length, first.device()) == 0;

  for (array& column : states) column = move_axis(column, axis, last);
  traced_function combine{{fold.combine}};
  if (starts) {
    combine = restarting(states, combine);
    states.push_back(*starts);
  }
  const traced_function finish =
      function_on(joined(states, states), [&](composer& f, const values& given) {
        return f.code().inline_function(fold.finish, part_of(given, 0, fold.identity.size()));
      });
  columns totals = ops::scan(call, {states, &combine, {}, &finish, by_rows ? length : 0});
  for (array& column : totals) column = move_axis(column, last, axis);
  return totals;
}

partial_totals::partial_totals(const char* call, const columns& items,
                               const traced_function& combine)
    : states_(items), combine_(combine) {
  const dtype type = items.front().dtype();
  if (items.size() > 1 || !is_float(type)) return;
  const std::vector<plain_operation> operations = plain_operations(combine);
  if (operations.empty() || operations[0].code != op::multiply) return;
  product_ = fold_for(op::multiply, type, type);
  states_ = lifted(call, items.front(), *product_);
  combine_ = {{product_->combine}};
}

values partial_totals::from_element(composer& f, const values& element) const {
  return product_ ? f.code().inline_function(product_->lift, element) : element;
}

values partial_totals::to_element(composer& f, const values& state) const {
  return product_ ? f.code().inline_function(product_->finish, state) : state;
}

columns partial_totals::to_elements(const char* call, const columns& states) const {
  return product_ ? ops::map(call, {{product_->finish}}, states) : states;
}

}  // namespace fusile::algorithms
