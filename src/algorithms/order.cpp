#include "algorithms/order.hpp"

#include "ops/exact.hpp"
#include "ops/nodes.hpp"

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

/// A level of a search tree holds the last of each 16 elements of the level below, which lie in one
/// or two lines of a cache. The top level fits the nearest cache.
constexpr int fan_out_bits = 4;
constexpr std::int64_t longest_top_level = 1 << 12;
constexpr std::int64_t shortest_worth_a_tree = 1 << 18;

/// The levels, from `sorted` itself upwards. A bisection of a long array would miss the caches in
/// each of its later steps.
columns search_tree(const char* call, const array& sorted, std::int64_t searches) {
  columns levels{sorted};
  if (sorted.size() < shortest_worth_a_tree || searches < sorted.size() >> fan_out_bits)
    return levels;
  for (std::int64_t step = 1; levels.back().size() > longest_top_level;) {
    step <<= fan_out_bits;
    levels.push_back(ops::as_whole_node(call, sorted.slice({range(step - 1, {}, step)})));
  }
  return levels;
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

array count_before_each(const char* call, const array& sorted, const array& sought,
                        const std::function<value(value, value)>& is_before) {
  const columns levels = search_tree(call, sorted, sought.size());
  const dtype index = index_type(sorted.size());
  const auto search = [&](composer& f, const values& wanted) -> values {
    value count = cast(index, count_leading(f, {levels.back()}, [&](const values& met) {
                         return is_before(met[0], wanted[0]);
                       }));
    for (std::size_t level = levels.size() - 1; level-- > 0;) {
      const value last = f.parameter(scalar(levels[level].size() - 1).astype(index));
      count = count << fan_out_bits;
      for (int step = 1 << (fan_out_bits - 1); step > 0; step /= 2) {
        const value tried = count + (step - 1);
        const value met = f.read(levels[level], cast(i64, emit(op::minimum, tried, last)));
        count = select((tried <= last) & is_before(met, wanted[0]), count + step, count);
      }
    }
    return {cast(i64, count)};
  };
  return map_columns(call, {sought}, search).front();
}

}  // namespace fusile::algorithms
