#include "algorithms/row_updates.hpp"

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/exact_sums.hpp"
#include "algorithms/order.hpp"
#include "algorithms/runs.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/totals.hpp"
#include "math/sort_keys.hpp"
#include "ops/nodes.hpp"

// Where the order in which a row's values meet cannot matter, atomics combine them. Elsewhere a
// sort fixes it, so that floats round alike on every run.
namespace fusile::algorithms {
namespace {

using graph::scatter_mode;

/// A method that passes over the whole target may take this many of its elements for each item.
constexpr std::int64_t dense_ratio = 4;

/// A sort takes about this much memory for each item.
constexpr std::int64_t sort_bytes = 16;

/// Wider rows make the sort of their numbers cheap, and are read in whole lines of a cache.
constexpr std::int64_t widest_exactly_summed_row = 7;

/// The row-major positions in `target` of the elements of the given rows.
array elements_of_rows(const char* call, const array& target, const array& rows) {
  if (target.ndim() == 1) return rows;
  const shape row = replace_axes(target.shape(), 0, 1, {});
  return lay_along(rows, 0, target.ndim()) * row.elements() + counting(call, row, target.device());
}

/// Rows of `items`, taken in `order` if there is one, and the ascending row that each goes to.
struct groups {
  array rows;
  array items;
  std::optional<array> order = {};
};

/// The result of `fold` for each element of `old` and the state of the values that join it.
array combined(const char* call, const array& old, const columns& states,
               const graph::reducer& fold) {
  const auto join = [&](composer& f, const values& given) {
    const values own = f.code().inline_function(fold.lift, part_of(given, 0, 1));
    return f.code().inline_function(
        fold.finish, f.code().inline_function(fold.combine, joined(own, part_of(given, 1))));
  };
  return map_columns(call, joined({old}, states), join).front();
}

/// For a short target.
array update_every_row(const char* call, const array& target, const groups& grouped,
                       const graph::reducer& fold) {
  const auto count_before = [&](composer& f, const values& row) -> values {
    return {count_leading(f, {grouped.rows},
                          [&](const values& other) { return cast(i64, other[0]) < row[0]; })};
  };
  const array bounds =
      map_columns(call, {counting(call, target.shape()[0] + 1, target.device())}, count_before)[0];
  const columns totals =
      segment_totals(call, grouped.items, bounds, unfinished(fold), grouped.order);
  return where(is_filled(bounds, target.ndim()), combined(call, target, totals, fold), target);
}

/// For a long target, of which it touches only the rows that change.
array update_named_rows(const char* call, const array& target, const groups& grouped,
                        const graph::reducer& fold) {
  const columns keys{grouped.rows};
  const array items =
      grouped.order ? take_rows(call, grouped.items, *grouped.order) : grouped.items;
  const columns totals = totals_along(call, lifted(call, items, fold), 0, unfinished(fold),
                                      run_starts(call, keys, previous_keys(call, keys)));
  const array last_rows = where(run_ends(call, keys, next_keys(call, keys)),
                                grouped.rows.astype(i64), target.shape()[0]);
  return ops::scatter(call, target, elements_of_rows(call, target, last_rows),
                      combined(call, take_rows(call, target, grouped.rows), totals, fold));
}

array combine_by_sorting(const char* call, const array& target, const array& rows,
                         const array& items, op code) {
  const std::int64_t length = target.shape()[0];
  const array payload =
      target.ndim() == 1
          ? items
          : counting(call, rows.size(), rows.device()).astype(type_holding(rows.size()));
  const columns sorted = ops::sort_by_first(call, {rows.astype(type_holding(length)), payload});
  const groups grouped =
      target.ndim() == 1 ? groups{sorted[0], sorted[1]} : groups{sorted[0], items, sorted[1]};
  const auto update = length / dense_ratio <= rows.size() ? update_every_row : update_named_rows;
  return update(call, target, grouped, fold_for(code, target.dtype(), target.dtype()));
}

/// The greatest of the u32 or u64 `ranks` at each position. A device takes it 32 bits at a time.
array greatest_ranks(const char* call, const array& old, const array& positions,
                     const array& ranks) {
  if (old.dtype() == u32) return ops::scatter(call, old, positions, ranks, scatter_mode::maximum);
  const auto high_half = [](const array& x) { return (x >> 32U).astype(u32); };
  const auto low_half_below = [&](const array& x, const array& high) {
    return where(high_half(x) == high, x.astype(u32), 0);
  };
  const array high = greatest_ranks(call, high_half(old), positions, high_half(ranks));
  const array met = gather_along(call, flattened(high), flattened(positions), 0);
  const array low = greatest_ranks(call, low_half_below(old, high), positions,
                                   low_half_below(ranks, met.reshape(positions.shape())));
  return high.astype(u64) << 32U | low.astype(u64);
}

/// NaN has the highest rank in either direction, and so wins.
array combine_extremes(const char* call, const array& target, const array& positions,
                       const array& items, bool seeks_least) {
  const dtype type = target.dtype();
  const dtype word = size_of(type) == 8 ? u64 : u32;
  const auto ranks_of = [&](const array& x) {
    return map_columns(call, {x}, [&](composer&, const values& given) -> values {
      return {cast(word, math::rank_of(given[0], seeks_least))};
    })[0];
  };
  const array greatest = greatest_ranks(call, ranks_of(target), positions, ranks_of(items));
  return map_columns(call, {target, greatest}, [&](composer&, const values& given) -> values {
    const value old = math::rank_of(given[0], seeks_least);
    const value rank = cast(old.type(), given[1]);
    return {select(rank == old, given[0], math::number_of_rank(rank, type, seeks_least))};
  })[0];
}

}  // namespace

array combine_rows(const char* call, const array& target, const array& rows, const array& items,
                   op code) {
  const dtype type = target.dtype();
  if (target.size() == 0 || items.size() == 0)
    return combine_by_sorting(call, target, rows, items, code);
  const auto positions = [&] { return elements_of_rows(call, target, rows); };
  const bool is_dense = target.size() / dense_ratio <= items.size();
  if (type == boolean && code != op::bit_xor)
    code = for_type(code, type) == op::bit_or ? op::maximum : op::minimum;

  if (code == op::add && is_integer(type) && (size_of(type) >= 4 || is_dense)) {
    const dtype word = size_of(type) == 8 ? u64 : u32;
    const array base = size_of(type) >= 4 ? target : target.astype(word);
    return ops::scatter(call, base, positions(), items.astype(word), scatter_mode::add)
        .astype(type);
  }
  if ((code == op::minimum || code == op::maximum) && is_dense) {
    return combine_extremes(call, target, positions(), items, code == op::minimum);
  }
  if (code == op::add && is_float(type) && type != f64 && rows.size() <= INT32_MAX &&
      target.size() / target.shape()[0] <= widest_exactly_summed_row &&
      target.size() <= items.size() * sort_bytes / exact_sum_bytes(rows.size())) {
    return add_exactly(call, target, positions(), items);
  }
  return combine_by_sorting(call, target, rows, items, code);
}

array assign_rows(const char* call, const array& target, const array& rows, const array& items,
                  bool may_clash) {
  const std::int64_t length = target.shape()[0];
  const auto send = [&](const array& to, const array& sent) {
    return ops::scatter(call, target, elements_of_rows(call, target, to), sent);
  };
  if (!may_clash || items.size() == 0 || length == 0) return send(rows, items);

  const array numbers = counting(call, rows.size(), rows.device()).astype(index_type(rows.size()));
  if (length / dense_ratio <= rows.size() && numbers.dtype() == u32) {
    const array last =
        ops::scatter(call, zeros(length, u32, rows.device()), rows, numbers, scatter_mode::maximum);
    return send(where(gather_along(call, last, rows, 0) == numbers, rows, length), items);
  }
  const columns sorted = ops::sort_by_first(call, {rows.astype(type_holding(length)), numbers});
  const columns keys{sorted[0]};
  return send(where(run_ends(call, keys, next_keys(call, keys)), sorted[0].astype(i64), length),
              take_rows(call, items, sorted[1]));
}

}  // namespace fusile::algorithms
