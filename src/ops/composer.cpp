#include "ops/composer.hpp"

#include <algorithm>

#include "graph/arithmetic.hpp"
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
  const std::size_t first = parameters_.size();
  parameters_.append(callee.closure.parameters);
  const auto read = [&](dtype type, std::size_t table, value index) {
    return code_.read(type, table_number(callee.tables[table]), index);
  };
  return code_.inline_function(callee.closure.body, arguments,
                               {code_.parameters_from(first), read});
}

traced_function composer::finish(const values& results) {
  return {{code_.finish(results), std::move(parameters_)}, std::move(tables_)};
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
