#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/grouping.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/histogram_edges.hpp"
#include "algorithms/order.hpp"
#include "algorithms/row_updates.hpp"
#include "algorithms/segments.hpp"
#include "algorithms/tally.hpp"
#include "algorithms/totals.hpp"
#include "base/fail.hpp"
#include "ops/bounds.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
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

/// Whether dividing by the width of even bins, in the type of their edges, errs by less than a bin.
bool can_compute_bins(const array& edges, double start, double width) {
  constexpr double safe_range = 0x1p100;
  const double reach = std::abs(start) + width * static_cast<double>(edges.size());
  const double rounding = edges.dtype() == f32 ? 0x1p-24 : 0x1p-53;
  return is_float(edges.dtype()) && width > 1 / safe_range && reach < safe_range &&
         32 * rounding * reach < width;
}

/// The i64 bin of each element, or a number out of range. The edges correct the computed one.
array even_bins(const array& x, const array& edges, double start, double width) {
  const dtype real = edges.dtype();
  const auto bin_of = [&](composer& f, const values& given) -> values {
    const value number = given[0];
    const value last = f.parameter(scalar(edges.size() - 2).astype(i32));
    const value scaled = (cast(real, number) - f.parameter(scalar(start).astype(real))) *
                         f.parameter(scalar(1 / width).astype(real));
    // NaN goes to the last bin, and from there past the end.
    const value guess = select(scaled < cast(real, last),
                               emit_as(i32, op::raw_convert, select(scaled > 0, scaled, 0)), last);
    const value left = f.read(edges, cast(i64, guess));
    const value right = f.read(edges, cast(i64, guess + 1));
    const value is_above =
        (!precedes(number, right)) & ((guess != last) | !ops::is_equal(number, right));
    return {cast(i64, guess - cast(i32, precedes(number, left)) + cast(i32, is_above))};
  };
  return map_columns("histogram", {flattened(x)}, bin_of).front();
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
  if (is_complex(target.dtype()) && how == reduction::sum) {
    return ops::by_parts(target, ops::as_array(call, values, target.dtype(), target.device()),
                         [&](const array& base, const array& part) {
                           return scatter_reduce(base, indices, part, how);
                         });
  }
  ops::refuse_complex(call, target.dtype());
  const std::int64_t length = target.shape()[ops::resolve_axis(call, 0, target.shape())];
  check_one_axis(call, "the indices", indices);
  ops::check_same_device(call, target.device(), indices.device());
  const array given = values.if_array() != nullptr
                          ? converted_for(call, *values.if_array(), target.dtype(), how)
                          : ops::as_array(call, values, target.dtype(), target.device());
  ops::check_same_device(call, target.device(), given.device());

  const shape lengths = replace_axes(target.shape(), 0, 1, indices.size());
  const array items =
      ops::to_array(ops::broadcast_view(call, given.state().values, lengths), target.device());
  const array rows =
      ops::checked_positions(call, indices, {length, ops::negative_indices::from_end});
  return combine_rows(call, target, rows, items, operation(how));
}

array segmented_reduce(const array& values, const array& offsets, reduction how) {
  const char* call = "segmented_reduce";
  if (is_complex(values.dtype()) && how == reduction::sum) {
    return ops::by_parts(values,
                         [&](const array& part) { return segmented_reduce(part, offsets, how); });
  }
  ops::refuse_complex(call, values.dtype());
  const std::int64_t length = values.shape()[ops::resolve_axis(call, 0, values.shape())];
  check_one_axis(call, "the offsets", offsets);
  ops::check_same_device(call, values.device(), offsets.device());
  if (offsets.size() == 0) fail("{}: there are no offsets; n segments take n + 1", call);
  if (!is_integer(offsets.dtype())) {
    fail("{}: the offsets are {}, not integers; convert them with astype", call, offsets.dtype());
  }

  const bool widens = how == reduction::sum || how == reduction::prod;
  const dtype type = widens ? total_type(values.dtype()) : values.dtype();
  const graph::reducer fold = fold_for(operation(how), values.dtype(), type);
  array totals =
      where(is_filled(offsets, values.ndim()), segment_totals(call, values, offsets, fold)[0],
            full({}, total_of_nothing(how, type), values.device()));

  // One fault for each segment, so that the kernel of the totals can report them.
  const array ends =
      maximum(offsets.slice({range(0, -1)}).astype(u64), offsets.slice({range(1, {})}).astype(u64));
  ops::add_check(totals, where(ends > length, ends, 0),
                 [call, length, given = offsets.dtype()](std::uint64_t greatest) {
                   if (greatest == 0) return std::string();
                   return fmt::format("{}: offset {} is out of range for length {}", call,
                                      scalar(given, greatest), length);
                 });
  check_ascent(call, "offsets", totals, offsets);
  return totals;
}

array bincount(const array& x, detail::integer min_length) {
  return count_positions("bincount", x.astype(i64), bins_needed(x, min_length.value));
}

array bincount(const array& x, const array& weights, detail::integer min_length) {
  const char* call = "bincount";
  if (is_complex(weights.dtype())) {
    return ops::by_parts(weights, [&](const array& part) { return bincount(x, part, min_length); });
  }
  ops::check_same_device(call, x.device(), weights.device());
  if (weights.shape() != x.shape()) {
    fail("{}: the weights have shape {}, and the array {}", call, weights.shape(), x.shape());
  }
  const dtype type = total_type(weights.dtype());
  const array empty_bins =
      detail::fill(call, bins_needed(x, min_length.value), 0, detail::placement(type, x.device()));
  return combine_rows(call, empty_bins, x.astype(i64), weights.astype(type), op::add);
}

histogram_result histogram(const array& x, const array& edges) {
  const char* call = "histogram";
  for (const dtype type : {x.dtype(), edges.dtype()}) ops::refuse_complex(call, type);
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
  ops::refuse_complex("histogram", x.dtype());
  if (x.size() == 0) return histogram(x, bins, 0, 1);
  const auto [least, greatest] = extremes(x);
  return detail::histogram(x, bins.value, least, greatest);
}

}  // namespace fusile::core

fusile::histogram_result fusile::detail::histogram(const fusile::array& x, std::int64_t bins,
                                                   fusile::scalar low, fusile::scalar high) {
  ops::refuse_complex("histogram", x.dtype());
  const fusile::array edges = algorithms::even_edges(x.dtype(), bins, low, high, x.device());
  const double start = low.as<double>();
  const double width = (high.as<double>() - start) / static_cast<double>(bins);
  if (!core::can_compute_bins(edges, start, width)) return core::histogram(x, edges);
  const fusile::array found = core::even_bins(x, edges, start, width);
  return {algorithms::count_positions("histogram", found, bins), edges};
}
