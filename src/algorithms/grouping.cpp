#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/grouping.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/histogram_edges.hpp"
#include "algorithms/order.hpp"
#include "algorithms/runs.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/totals.hpp"
#include "base/fail.hpp"
#include "ops/bounds.hpp"
#include "ops/checks.hpp"
#include "ops/exact.hpp"
#include "ops/nodes.hpp"
#include "ops/reducers.hpp"

namespace fusile::core {
namespace {

using namespace algorithms;

op operation(reduction how) {
  constexpr std::array codes{op::add, op::multiply, op::minimum, op::maximum};
  return codes.at(static_cast<std::size_t>(how));
}

scalar total_of_nothing(reduction how, dtype type) {
  return how == reduction::sum ? scalar(type, 0) : ops::neutral_element(operation(how), type);
}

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

/// The values as `type`. For an extreme, integers saturate as floats do: one that wrapped could win
/// in place of the true extreme.
array converted_for(const char* call, const array& given, dtype type, reduction how) {
  array typed = ops::converted(call, given, type);
  const bool seeks_extreme = how == reduction::min || how == reduction::max;
  if (!seeks_extreme || given.dtype() == type || !is_integer(given.dtype()) || !is_integer(type)) {
    return typed;
  }
  typed = where(given > ops::highest(type), ops::highest(type), typed);
  return where(given < ops::lowest(type), ops::lowest(type), typed);
}

/// `scatter_reduce` of values in the target's type. Rows past the target's end are passed over.
array combine_rows(const char* call, const array& target, const array& rows, const array& items,
                   reduction how) {
  const dtype type = target.dtype();
  if (how == reduction::sum && (type == i32 || type == u32)) {
    return ops::scatter(call, target, elements_of_rows(call, target, rows), items.astype(u32),
                        graph::scatter_mode::add);
  }

  // Sorting fixes the order in which a row's values meet, so that floats round alike on every run.
  const std::int64_t length = target.shape()[0];
  const array payload =
      target.ndim() == 1
          ? items
          : counting(call, rows.size(), rows.device()).astype(type_holding(rows.size()));
  const columns sorted = ops::sort_by_first(call, {rows.astype(type_holding(length)), payload});
  const groups grouped =
      target.ndim() == 1 ? groups{sorted[0], sorted[1]} : groups{sorted[0], items, sorted[1]};
  const auto update = are_long(length, rows.size()) ? update_every_row : update_named_rows;
  return update(call, target, grouped, fold_for(operation(how), type, type));
}

/// How often each number below `length` occurs among the 1-d `positions`.
array count_positions(const char* call, const array& positions, std::int64_t length) {
  const device home = positions.device();
  array counts = detail::fill(call, length, 0, detail::placement(i64, home));
  // A device counts in 32 bits.
  for (std::int64_t first = 0; first < positions.size(); first += UINT32_MAX) {
    const array batch = positions.slice({range(first, first + UINT32_MAX)});
    counts += ops::scatter(call, zeros(length, u32, home), batch, ones({}, u32, home),
                           graph::scatter_mode::add);
  }
  return counts;
}

/// Adds to `fresh` a check for 1-d `bounds` that decrease somewhere.
void check_ascent(const char* call, const char* name, const array& fresh, const array& bounds) {
  const array rises = bounds.slice({range(0, -1)}) <= bounds.slice({range(1, {})});
  const array falls = where(rises, 0, counting(call, rises.size(), rises.device()) + 1);
  ops::add_check(fresh, falls.astype(u64), [call, name](std::uint64_t position) {
    if (position == 0) return std::string();
    return fmt::format("{}: the {} must not decrease, as they do at position {}", call, name,
                       position);
  });
}

/// The least and the greatest element, from one pass.
std::pair<scalar, scalar> extremes(const array& x) {
  const array least = min(x);
  const array greatest = max(x);
  eval(least, greatest);
  return {least.item(), greatest.item()};
}

std::int64_t bins_needed(const array& x, std::int64_t min_length) {
  check_one_axis("bincount", "the array", x);
  if (!is_integer(x.dtype()) && x.dtype() != boolean) {
    fail("bincount: the array is {}, not integers; use histogram, or astype", x.dtype());
  }
  if (min_length < 0) fail("bincount: the least length, {}, is negative", min_length);
  if (x.size() == 0) return min_length;
  const auto [least, greatest] = extremes(x);
  if (least.as<double>() < 0) fail("bincount: {} is negative, and so has no bin", least);
  if (greatest.as<std::uint64_t>() >= INT64_MAX) {
    fail("bincount: {} is too large to have a bin; use unique_counts", greatest);
  }
  return std::max(greatest.as<std::int64_t>() + 1, min_length);
}

}  // namespace

array scatter_reduce(const array& target, const array& indices, const operand& values,
                     reduction how) {
  const char* call = "scatter_reduce";
  const std::int64_t length = target.shape()[ops::resolve_axis(call, 0, target.shape())];
  check_one_axis(call, "the indices", indices);
  ops::check_same_device(call, target.device(), indices.device());
  const array given = values.if_array() != nullptr
                          ? converted_for(call, *values.if_array(), target.dtype(), how)
                          : detail::fill(call, {}, *values.if_scalar(),
                                         detail::placement(target.dtype(), target.device()));
  ops::check_same_device(call, target.device(), given.device());

  const shape lengths = replace_axes(target.shape(), 0, 1, indices.size());
  const array items =
      ops::to_array(ops::broadcast_view(call, given.state().values, lengths), target.device());
  const array rows =
      ops::checked_positions(call, indices, {length, ops::negative_indices::from_end});
  return combine_rows(call, target, rows, items, how);
}

array segmented_reduce(const array& values, const array& offsets, reduction how) {
  const char* call = "segmented_reduce";
  const std::int64_t length = values.shape()[ops::resolve_axis(call, 0, values.shape())];
  check_one_axis(call, "the offsets", offsets);
  ops::check_same_device(call, values.device(), offsets.device());
  if (offsets.size() == 0) fail("{}: there are no offsets; n segments take n + 1", call);
  if (!is_integer(offsets.dtype())) {
    fail("{}: the offsets are {}, not integers; convert them with astype", call, offsets.dtype());
  }

  const array wide = offsets.astype(u64);
  const array bounds = minimum(wide, length).astype(i64);
  const array faults = where(wide > length, wide, 0);
  ops::add_check(bounds, faults, [call, length, type = offsets.dtype()](std::uint64_t greatest) {
    if (greatest == 0) return std::string();
    return fmt::format("{}: offset {} is out of range for length {}", call, scalar(type, greatest),
                       length);
  });
  check_ascent(call, "offsets", bounds, offsets);

  const bool widens = how == reduction::sum || how == reduction::prod;
  const dtype type = widens ? total_type(values.dtype()) : values.dtype();
  const graph::reducer fold = fold_for(operation(how), values.dtype(), type);
  return where(is_filled(bounds, values.ndim()), segment_totals(call, values, bounds, fold)[0],
               full({}, total_of_nothing(how, type), values.device()));
}

array bincount(const array& x, detail::integer min_length) {
  return count_positions("bincount", x.astype(i64), bins_needed(x, min_length.value));
}

array bincount(const array& x, const array& weights, detail::integer min_length) {
  const char* call = "bincount";
  ops::check_same_device(call, x.device(), weights.device());
  if (weights.shape() != x.shape()) {
    fail("{}: the weights have shape {}, and the array {}", call, weights.shape(), x.shape());
  }
  const dtype type = total_type(weights.dtype());
  const array empty_bins =
      detail::fill(call, bins_needed(x, min_length.value), 0, detail::placement(type, x.device()));
  return combine_rows(call, empty_bins, x.astype(i64), weights.astype(type), reduction::sum);
}

histogram_result histogram(const array& x, const array& edges) {
  const char* call = "histogram";
  check_one_axis(call, "the edges", edges);
  if (edges.size() < 2) fail("{}: {} edges make no bin; n bins take n + 1", call, edges.size());
  const std::int64_t bins = edges.size() - 1;

  const auto bin_of = [&](composer& f, const values& number) -> values {
    const value passed = count_leading(
        f, {edges}, [&](const values& edge) { return !precedes(number[0], edge[0]); });
    const value last_edge = f.parameter(bins);
    return {select(ops::is_equal(number[0], f.read(edges, last_edge)), last_edge, passed) - 1};
  };
  const array counts = count_positions(call, map_columns(call, {flattened(x)}, bin_of)[0], bins);
  check_ascent(call, "edges", counts, edges);
  return {counts, edges};
}

histogram_result histogram(const array& x, detail::integer bins, double low, double high) {
  return detail::histogram(x, bins.value, low, high);
}

histogram_result histogram(const array& x, detail::integer bins) {
  if (x.size() == 0) return histogram(x, bins, 0, 1);
  const auto [least, greatest] = extremes(x);
  return detail::histogram(x, bins.value, least, greatest);
}

}  // namespace fusile::core

fusile::histogram_result fusile::detail::histogram(const fusile::array& x, std::int64_t bins,
                                                   fusile::scalar low, fusile::scalar high) {
  return core::histogram(x, algorithms::even_edges(x.dtype(), bins, low, high, x.device()));
}
