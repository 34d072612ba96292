#include <algorithm>
#include <cmath>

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
