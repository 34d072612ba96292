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
#include "algorithms/short_segments.hpp"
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

op operation(const char* call, reduction how, dtype type) {
  constexpr std::array codes{op::add,     op::multiply, op::minimum, op::maximum,
                             op::bit_and, op::bit_or,   op::bit_xor};
  ops::refuse_complex(call, type);
  const op code = codes.at(static_cast<std::size_t>(how));
  if (type != boolean && !admits(graph::traits(code).takes, type))
    fail("{}: bitwise reductions are not defined for {}", call, type);
  return code;
}

/// The checked arguments of a `segmented_reduce`.
class segment_request {
 public:
  static constexpr const char* call = "segmented_reduce";

  segment_request(const array& values, reduction how)
      : values_(values),
        length_(values.shape()[ops::resolve_axis(call, 0, values.shape())]),
        code_(operation(call, how, values.dtype())),
        type_(how == reduction::sum || how == reduction::prod ? total_type(values.dtype())
                                                              : values.dtype()) {}

  void check_bounds(const char* name, const array& bounds) const {
    check_one_axis(call, name, bounds);
    ops::check_same_device(call, values_.device(), bounds.device());
    if (!is_integer(bounds.dtype()))
      fail("{}: {} are {}, not integers; convert them with astype", call, name, bounds.dtype());
  }

  graph::reducer fold() const { return fold_for(code_, values_.dtype(), type_); }

  /// The totals with those of empty segments put right, under a check of the bounds' range.
  array finished(const array& totals, const array& begins, const array& ends) const {
    const scalar nothing = code_ == op::add ? scalar(type_, 0) : ops::neutral_element(code_, type_);
    array result = where(lay_along(begins < ends, 0, values_.ndim()), totals,
                         full({}, nothing, values_.device()));
    // One fault for each segment, so that the kernel of the totals can report them.
    const array furthest = maximum(begins.astype(u64), ends.astype(u64));
    ops::add_check(result, where(furthest > length_, furthest, 0),
                   [length = length_, given = ends.dtype()](std::uint64_t greatest) {
                     if (greatest == 0) return std::string();
                     return fmt::format("{}: offset {} is out of range for length {}", call,
                                        scalar(given, greatest), length);
                   });
    return result;
  }

 private:
  array values_;
  std::int64_t length_;
  op code_;
  dtype type_;
};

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
  const op code = operation(call, how, target.dtype());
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
  return combine_rows(call, target, rows, items, code);
}

array segmented_reduce(const array& values, const array& offsets, reduction how) {
  const char* call = segment_request::call;
  if (is_complex(values.dtype()) && how == reduction::sum) {
    return ops::by_parts(values,
                         [&](const array& part) { return segmented_reduce(part, offsets, how); });
  }
  const segment_request asked(values, how);
  asked.check_bounds("the offsets", offsets);
  if (offsets.size() == 0) fail("{}: there are no offsets; n segments take n + 1", call);
  array totals = asked.finished(segment_totals(call, values, offsets, asked.fold())[0],
                                offsets[range(0, -1)], offsets[range(1, {})]);
  ops::check_ascent(call, "offsets", totals, offsets);
  return totals;
}

array segmented_reduce(const array& values, const array& begins, const array& ends, reduction how) {
  const char* call = segment_request::call;
  if (is_complex(values.dtype()) && how == reduction::sum) {
    return ops::by_parts(
        values, [&](const array& part) { return segmented_reduce(part, begins, ends, how); });
  }
  const segment_request asked(values, how);
  asked.check_bounds("the begins", begins);
  asked.check_bounds("the ends", ends);
  if (begins.size() != ends.size())
    fail("{}: there are {} begins and {} ends", call, begins.size(), ends.size());
  array totals = asked.finished(totals_of_any_segments(call, values, begins, ends, asked.fold())[0],
                                begins, ends);
  const array reversed =
      where(begins > ends, counting(call, begins.size(), begins.device()) + 1, 0);
  ops::add_check(totals, reversed.astype(u64), [call](std::uint64_t number) {
    return number == 0 ? std::string()
                       : fmt::format("{}: segment {} ends before it begins", call, number - 1);
  });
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
  ops::check_ascent(call, "edges", counts, edges);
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
  const auto start = low.as<double>();
  const double width = (high.as<double>() - start) / static_cast<double>(bins);
  if (!core::can_compute_bins(edges, start, width)) return core::histogram(x, edges);
  const fusile::array found = core::even_bins(x, edges, start, width);
  return {algorithms::count_positions("histogram", found, bins), edges};
}
