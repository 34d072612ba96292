#include "algorithms/order.hpp"

#include "ops/exact.hpp"

namespace fusile::algorithms {
namespace {

/// Unlike negation, this keeps every other bit of a NaN or a subnormal.
array with_sign_flipped(const char* call, const array& x) {
  const std::size_t bytes = size_of(x.dtype());
  const auto flip = [&](composer&, const values& given) -> values {
    const value bits = emit_as(integer_type(bytes, /*is_signed=*/false), op::bit_cast, given[0]);
    return {emit_as(x.dtype(), op::bit_cast, bits ^ (1ULL << (8 * bytes - 1)))};
  };
  return map_columns(call, {x}, flip).front();
}

}  // namespace

value precedes(value a, value b, bool descending) {
  const value is_ahead = descending ? ops::is_less(b, a) : ops::is_less(a, b);
  if (!is_float(b.type())) return is_ahead;
  const value is_last = emit(op::isnan, b);
  return is_ahead | (is_float(a.type()) ? is_last & !emit(op::isnan, a) : is_last);
}

columns sort_numerically(const char* call, columns table, bool descending) {
  if (!descending || !is_float(table[0].dtype()))
    return ops::sort_by_first(call, table, descending);
  // A descending step would put NaN first.
  table[0] = with_sign_flipped(call, table[0]);
  table = ops::sort_by_first(call, table);
  table[0] = with_sign_flipped(call, table[0]);
  return table;
}

value bisect(composer& f, value low, value high, const std::function<value(value)>& is_before) {
  const values bounds = f.code().begin_loop(values{low, high});
  f.code().loop_while(bounds[0] < bounds[1]);
  const value middle = (bounds[0] + bounds[1]) >> 1;
  f.code().end_loop(
      select_element(is_before(middle), {middle + 1, bounds[1]}, {bounds[0], middle}));
  return bounds[0];
}

value count_leading(composer& f, const columns& sorted,
                    const std::function<value(const values& element)>& is_before) {
  const std::int64_t count = sorted.front().size();
  const value end = f.parameter(scalar(count).astype(index_type(count)));
  if (count == 0) return cast(i64, end);
  return cast(i64, bisect(f, as_type_of(end, 0), end, [&](value position) {
                return is_before(read_element(f, sorted, position));
              }));
}

}  // namespace fusile::algorithms
