#include "ops/composer.hpp"

#include <algorithm>

#include "graph/arithmetic.hpp"
#include "ops/deferred_checks.hpp"
#include "ops/draws.hpp"
#include "ops/messages.hpp"
#include "ops/nodes.hpp"

namespace fusile::ops {

using graph::value;
using graph::values;

values composer::arguments_like(const columns& inputs) {
  values made;
  for (const array& column : inputs) made.push_back(code_.argument(column.dtype()));
  return made;
}

value composer::parameter(scalar number) {
  parameters_.push_back(number);
  return code_.parameter(number.type(), parameters_.size() - 1);
}

value composer::read(const array& column, value position) {
  const graph::view& part = column.state().values;
  const graph::layout& map = part.map;
  if (!map.is_contiguous()) position = position * parameter(map.strides[0]);
  if (part.slice_id != 0 || map.offset != 0) position = position + parameter(map.offset);
  return code_.read(column.dtype(), table_number(column), position);
}

values composer::inline_function(const traced_function& callee, const values& arguments) {
  refuse_messages(callee);
  refuse_draws(callee);
  if (callee.side_effects) callee.side_effects->refuse();
  const std::size_t first = parameters_.size();
  parameters_.append(callee.closure.parameters);
  const auto read = [&](dtype type, std::size_t table, value index) {
    return code_.read(type, table_number(callee.tables[table]), index);
  };
  const auto changed = [&](std::size_t table) { return table_number(callee.tables[table]); };
  watched_.insert(watched_.end(), callee.watched.begin(), callee.watched.end());
  values results = code_.inline_function(callee.check ? callee.check->body : callee.closure.body,
                                         arguments, {code_.parameters_from(first), read, changed});
  if (callee.check) {
    const array word = blank_status_word(callee.check->where);
    code_.report(table_number(word), results.back());
    watched_.push_back({word, callee.check->explain});
    results.pop_back();
  }
  return results;
}

traced_function composer::finish(const values& results) {
  return {.closure = {code_.finish(results), std::move(parameters_), inlines_tables_},
          .tables = std::move(tables_),
          .watched = std::move(watched_)};
}

traced_function reporting_faults(const traced_function& f) {
  composer outer;
  return outer.finish(outer.inline_function(f, outer.code().arguments(f.closure.body.arguments)));
}

std::size_t composer::table_number(const array& table) {
  const graph::view& wanted = table.state().values;
  const auto found = std::ranges::find_if(tables_, [&](const array& other) {
    const graph::view& known = other.state().values;
    return known.source == wanted.source && known.output == wanted.output;
  });
  if (found != tables_.end()) return found - tables_.begin();
  tables_.push_back(table);
  return tables_.size() - 1;
}

}  // namespace fusile::ops
