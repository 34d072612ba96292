#include "algorithms/row_sort.hpp"

#include <algorithm>

#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/order.hpp"
#include "ops/nodes.hpp"

namespace fusile::algorithms {
namespace {

array coordinates(const char* call, const shape& lengths, std::size_t axis, const device& where) {
  const array line =
      ops::converted(call, counting(call, lengths[axis], where), type_holding(lengths[axis] - 1));
  return broadcast_to(lay_along(line, axis, lengths.size()), lengths);
}

}  // namespace

array as_rows(const array& x, std::size_t axis) {
  const std::int64_t length = x.shape()[axis];
  return move_axis(x, axis, x.ndim() - 1).reshape({length == 0 ? 0 : x.size() / length, length});
}

array from_rows(const array& rows, const shape& like, std::size_t axis) {
  shape moved = replace_axes(like, axis, axis + 1, {});
  moved.push_back(rows.shape()[1]);
  return move_axis(rows.reshape(moved), like.size() - 1, axis);
}

array column_numbers(const char* call, const shape& lengths, const device& where) {
  return coordinates(call, lengths, 1, where);
}

columns sort_rows(const char* call, columns table, bool descending) {
  const shape lengths = table.front().shape();
  const device where = table.front().device();
  if (lengths[0] == 0 || lengths[1] < 2) return table;
  if (lengths[0] > 1 && lengths[1] <= ops::longest_sorted_row(table.front().dtype(), where)) {
    return sort_numerically(call, table, descending);
  }

  // Long rows are all sorted as one, and then parted again by a stable sort.
  if (lengths[0] > 1) table.push_back(coordinates(call, lengths, 0, where));
  for (array& column : table) column = flattened(column);
  table = sort_numerically(call, table, descending);
  if (lengths[0] > 1) {
    std::ranges::rotate(table, table.end() - 1);
    table = part_of(ops::sort_by_first(call, table), 1);
  }
  for (array& column : table) column = column.reshape(lengths);
  return table;
}

}  // namespace fusile::algorithms
