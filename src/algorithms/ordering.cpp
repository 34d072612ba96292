#include <algorithm>
#include <cmath>
#include <limits>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/ordering.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/order.hpp"
#include "algorithms/row_sort.hpp"
#include "algorithms/selection.hpp"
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

/// Where a quantile lies among sorted elements: between `rank` and the next.
struct quantile_place {
  std::int64_t rank;

  /// The share of the gap by which it lies above the lower, or if negative below the upper. Taken
  /// from the nearer of the two, it keeps its precision in f32.
  double offset;
};

quantile_place place_of(double q, std::int64_t count) {
  const double position = q * static_cast<double>(count - 1);
  const double nearest = std::round(position);
  const double offset = position - nearest;
  const std::int64_t rank = std::min(static_cast<std::int64_t>(nearest), count - 1);
  // 0.29 * 100 is 28.999999999999996, which must not give an infinite neighbour a share.
  if (std::abs(offset) <= position * std::numeric_limits<double>::epsilon()) return {rank, 0};
  if (offset < 0) return {rank - 1, offset};
  return {rank, std::max<double>(offset, std::numeric_limits<float>::min())};
}

/// The point at a `quantile_place`'s offset from `low` or `high`, or `greatest` if that is NaN.
value interpolate(value low, value high, value offset, value greatest) {
  const value is_from_high = offset < 0;
  const value gap = high - low;
  // Measuring from the nearer end keeps the result between the two, and the middle keeps the
  // halves in order.
  const value measured = select(is_from_high, high + gap * offset,
                                emit(op::minimum, low + gap * offset, high - gap * 0.5));
  // Both weights are positive, so an infinite end wins.
  const value weighed = low * select(is_from_high, -offset, 1 - offset) +
                        high * select(is_from_high, 1 + offset, offset);
  const value between = select(emit(op::isfinite, gap), measured, weighed);
  return select(emit(op::isnan, greatest), greatest, select(offset == 0, low, between));
}

/// The shape of the result starts with `leading`, which has an element for each of `q`.
array quantiles(const array& x, const std::vector<double>& q, const shape& leading,
                const axes& along, keep_axes keep) {
  const char* call = "quantile";
  ops::refuse_complex(call, x.dtype());
  const graph::axis_set folded = ops::resolve_axes(call, along, x.shape());
  const bool keeps = keep == keepdims || along.keep() == keepdims;
  std::vector<std::size_t> kept_axes;
  std::vector<std::size_t> folded_axes;
  shape result = leading;
  shape rows{1, 1};
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    (folded[axis] ? folded_axes : kept_axes).push_back(axis);
    rows[folded[axis] ? 1 : 0] *= x.shape()[axis];
    if (!keeps && folded[axis]) continue;
    if (result.size() == max_rank) {
      fail(
          "{}: a list of quantiles of shape {} would have more than {} axes; ask for one at a time",
          call, x.shape(), max_rank);
    }
    result.push_back(folded[axis] ? 1 : x.shape()[axis]);
  }
  if (rows[1] == 0) {
    fail("{}: shape {} has no elements along the reduced axes, so there is no result", call,
         x.shape());
  }

  std::vector<std::int64_t> ranks;
  std::vector<double> offsets;
  for (const double wanted : q) {
    if (std::isnan(wanted) || wanted < 0 || wanted > 1) {
      fail("{}: q is {}, and must be from 0 to 1", call, wanted);
    }
    const auto [rank, offset] = place_of(wanted, rows[1]);
    ranks.push_back(rank);
    offsets.push_back(offset);
  }

  const dtype type = is_float(x.dtype()) ? x.dtype() : f64;
  const dtype working = ops::accumulator_for(type);
  const array grouped = permute_dims(x, joined(kept_axes, folded_axes)).reshape(rows);
  const auto [low, high, greatest] = elements_in_order(call, grouped, ranks);
  const columns inputs{low, high, lay_along(asarray(offsets, working, x.device()), 0, 2), greatest};
  const auto blend = [&](composer&, const values& given) -> values {
    return {cast(type, interpolate(cast(working, given[0]), cast(working, given[1]), given[2],
                                   cast(working, given[3])))};
  };
  return map_columns(call, inputs, blend).front().reshape(result);
}

/// The search among elements of `type` that gives the answer of the one for `number`.
std::pair<scalar, side> search_in_type(dtype type, scalar number, side end) {
  const ops::exact_number wanted = ops::exact(number);
  const bool is_left = end == side::left;
  if (const auto bound =
          is_left ? ops::rounded_up(wanted, type) : ops::rounded_down(wanted, type)) {
    return {*bound, end};
  }
  return wanted < 0 ? std::pair(ops::lowest(type), side::left)
                    : std::pair(ops::highest(type), side::right);
}

}  // namespace

array sort(const array& x, int axis, bool descending) {
  ops::refuse_complex("sort", x.dtype());
  const std::size_t along = ops::resolve_axis("sort", axis, x.shape());
  const array sorted = sort_rows("sort", {as_rows(x, along)}, descending).front();
  return ascontiguousarray(from_rows(sorted, x.shape(), along));
}

array argsort(const array& x, int axis, bool descending) {
  const char* call = "argsort";
  ops::refuse_complex(call, x.dtype());
  const std::size_t along = ops::resolve_axis(call, axis, x.shape());
  const array rows = as_rows(x, along);
  const array numbers = column_numbers(call, rows.shape(), x.device());
  return from_rows(sort_rows(call, {rows, numbers}, descending)[1], x.shape(), along).astype(i64);
}

array lexsort(const std::vector<array>& keys, int axis) {
  const char* call = "lexsort";
  if (keys.empty()) fail("{}: there are no keys", call);
  const shape lengths = keys.front().shape();
  const std::size_t along = ops::resolve_axis(call, axis, lengths);
  array order = column_numbers(call, as_rows(keys.front(), along).shape(), keys.front().device());
  for (const array& key : keys) {
    ops::refuse_complex(call, key.dtype());
    if (key.shape() != lengths)
      fail("{}: the keys have shapes {} and {}; they must be the same", call, lengths, key.shape());
    const array rows = as_rows(key, along);
    order = sort_rows(
        call,
        {&key == keys.data() ? rows : gather_along(call, rows, order.astype(i64), 1, reach::within),
         order})[1];
  }
  return from_rows(order, lengths, along).astype(i64);
}

top_k_result top_k(const array& x, detail::integer k, int axis, bool largest) {
  ops::refuse_complex("top_k", x.dtype());
  const std::size_t along = ops::resolve_axis("top_k", axis, x.shape());
  if (k.value < 0 || k.value > x.shape()[along]) {
    fail("top_k: k is {}, and must be from 0 to the length of axis {} of shape {}", k.value, axis,
         x.shape());
  }
  const array found = columns_of_first("top_k", as_rows(x, along), k.value, largest);
  const array indices = ascontiguousarray(from_rows(found, x.shape(), along));
  return {gather_along("top_k", x, indices, along, reach::within), indices};
}

array quantile(const array& x, double q, const axes& along, keep_axes keep) {
  return quantiles(x, {q}, {}, along, keep);
}

array quantile(const array& x, const std::vector<double>& q, const axes& along, keep_axes keep) {
  return quantiles(x, q, q.size(), along, keep);
}

array searchsorted(const array& sorted, const operand& values, side end) {
  const char* call = "searchsorted";
  for (const dtype type : {sorted.dtype(), values.dtype()}) ops::refuse_complex(call, type);
  if (sorted.ndim() == 0) check_one_axis(call, "the sorted array", sorted);
  if (const scalar* number = values.if_scalar()) {
    const auto [bound, its_end] = search_in_type(sorted.dtype(), *number, end);
    return searchsorted(sorted, full({}, bound, sorted.device()), its_end);
  }
  const array& sought = *values.if_array();
  ops::check_same_device(call, sorted.device(), sought.device());

  const auto is_before = [end](value met, value wanted) {
    return end == side::left ? precedes(met, wanted) : !precedes(wanted, met);
  };
  if (sorted.ndim() == 1) return count_before_each(call, sorted, sought, is_before);

  const std::size_t last = sorted.ndim() - 1;
  const auto search = [&](composer& f, const graph::values& given) -> graph::values {
    const value length = f.parameter(sorted.shape()[last]);
    return {bisect(f, as_type_of(length, 0), length, [&](value place) {
      return is_before(read_along(f, sorted, last, given[0], place), given[1]);
    })};
  };
  return map_columns(call, {line_starts(call, sorted, last), sought}, search).front();
}

array interp(const array& x, const array& places, const array& heights, std::optional<double> left,
             std::optional<double> right) {
  const char* call = "interp";
  check_one_axis(call, "the places", places);
  if (heights.shape() != places.shape() || places.size() == 0) {
    fail("{}: the places have shape {} and the heights {}; they must be the same, and not empty",
         call, places.shape(), heights.shape());
  }
  for (const array* next : {&x, &heights})
    ops::check_same_device(call, places.device(), next->device());
  for (const array* next : {&x, &places}) ops::refuse_complex(call, next->dtype());
  const auto inexact = [](dtype type) { return is_float(component_type(type)) ? type : f64; };
  const dtype type =
      result_type(inexact(heights.dtype()), inexact(ops::common_type(call, x, places)));
  const dtype working = ops::accumulator_for(type);

  const array after = flattened(searchsorted(places, x, side::right));
  const auto at = [&](const array& table, int back) {
    return gather_along(call, table, maximum(after - back, 0), 0).reshape(x.shape());
  };
  // Integers are subtracted first, so that nanoseconds since 1970 keep their digits.
  const auto past_start = [&](const array& place) {
    const bool is_whole = is_integer(place.dtype()) && is_integer(places.dtype());
    const dtype exact = is_whole ? i64 : component_type(working);
    return (place.astype(exact) - at(places, 1).astype(exact)).astype(component_type(working));
  };
  const array low = at(heights, 1).astype(working);
  const array high = at(heights, 0).astype(working);
  const array is_level = x == at(places, 1) || low == high;
  array y = where(is_level, low, low + past_start(x) / past_start(at(places, 0)) * (high - low));
  if (left) y = where(x < places[0], *left, y);
  if (right) y = where(x > places[-1], *right, y);
  array result = where(isnan(x), NAN, y).astype(type);
  ops::check_ascent(call, "places", result, places);
  return result;
}

}  // namespace fusile::core
