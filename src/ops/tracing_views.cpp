#include <fusile/map.hpp>

#include "base/fail.hpp"
#include "graph/arithmetic.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "ops/tracing.hpp"

namespace fusile::detail {
namespace {

using graph::value;
using ops::tracer;

value captured(tracer& trace, const graph::instruction& number) {
  return trace.code().repeat(number, {});
}

symbol zero_like(const array& values) { return trace_literal(scalar(values.dtype(), 0)); }

/// `indices` are u64. Out of range, it reads element 0, which every table has, and drops it.
symbol read_or_zero(tracer& trace, std::size_t number, const graph::values& indices) {
  const tracer::table& table = trace.table_at(number);
  value position = captured(trace, table.offset);
  value is_inside = trace.code().literal(true);
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    position = position + indices[axis] * captured(trace, table.strides[axis]);
    is_inside = is_inside & (indices[axis] < captured(trace, table.lengths[axis]));
  }
  const value clamped = graph::cast(i64, select(is_inside, position, 0));
  return trace.symbol_for(
      select(is_inside, trace.code().read(table.values.dtype(), number, clamped), 0));
}

}  // namespace

columns parts_as(const char* call, const array& values, dtype type) {
  if (values.dtype() != type) {
    fail("{}: the array is {}, not {}; name its type, or convert it with astype", call,
         values.dtype(), type);
  }
  return ops::parts_of(values);
}

symbol trace_read(const array& table, const symbols& indices) {
  tracer& trace = tracer::current();
  const graph::layout& map = table.state().values.map;
  if (indices.empty() ? table.size() != 1 : indices.size() != map.rank()) {
    fail("view: {} indices do not name one element of shape {}; give one for each axis",
         indices.size(), map.lengths);
  }
  graph::values coordinates = trace.values_of(indices);
  if (table.size() == 0) return zero_like(table);
  for (value& coordinate : coordinates) coordinate = graph::cast(u64, coordinate);
  return read_or_zero(trace, trace.capture(table, map), coordinates);
}

symbol trace_flat_read(const array& table, symbol position) {
  tracer& trace = tracer::current();
  value rest = graph::cast(u64, trace.value_of(position));
  if (table.size() == 0) return zero_like(table);

  // Merged, so that a contiguous array of any rank takes no division.
  graph::layout map = table.state().values.map.merged();
  if (map.rank() == 0) map.push_back(1, 0);
  const std::size_t number = trace.capture(table, map);
  graph::values coordinates(map.rank());
  for (std::size_t axis = map.rank() - 1; axis > 0; --axis) {
    const value length = captured(trace, trace.table_at(number).lengths[axis]);
    coordinates[axis] = rest - rest / length * length;
    rest = rest / length;
  }
  coordinates[0] = rest;
  return read_or_zero(trace, number, coordinates);
}

}  // namespace fusile::detail
