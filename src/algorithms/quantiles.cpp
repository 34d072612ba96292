#include <algorithm>
#include <cmath>
#include <limits>

#include <fusile/creation.hpp>
#include <fusile/ordering.hpp>
#include <fusile/reductions.hpp>
#include <fusile/statistics.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/row_sort.hpp"
#include "algorithms/selection.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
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

// These two give the arguments of `interpolate` for each of `q` and each of the rows.

columns from_selection(const char* call, const array& rows, const std::vector<double>& q,
                       dtype working) {
  std::vector<std::int64_t> ranks;
  std::vector<double> offsets;
  for (const double wanted : q) {
    const auto [rank, offset] = place_of(wanted, rows.shape()[1]);
    ranks.push_back(rank);
    offsets.push_back(offset);
  }
  const auto [low, high, greatest] = elements_in_order(call, rows, ranks);
  return {low, high, lay_along(asarray(offsets, working, rows.device()), 0, 2), greatest};
}

/// For one `q`. NaN sorts last, and each row has its own number of others, so this is `place_of` on
/// the device.
columns among_numbers(const char* call, const array& rows, const std::vector<double>& q,
                      dtype working) {
  const array sorted = sort_rows(call, {rows}).front();
  const array last = maximum(count_nonzero(!isnan(rows), {1}, keepdims) - 1, 0);
  const array position = last * q.front();
  const array gap = position - round(position);
  const array offset = where(abs(gap) <= position * std::numeric_limits<double>::epsilon(), 0, gap);
  const array rank = round(position).astype(i64) - (offset < 0);
  const auto at = [&](const array& ranks) {
    return gather_along(call, sorted, minimum(ranks, last), 1);
  };
  return {at(rank), at(rank + 1), offset.astype(working), at(last)};
}

/// The shape of the result starts with `leading`, which has an element for each of `q`.
array quantiles(const char* call, const array& x, const std::vector<double>& q,
                const shape& leading, const axes& along, keep_axes keep,
                decltype(&from_selection) find_neighbours) {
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

  for (const double wanted : q) {
    if (std::isnan(wanted) || wanted < 0 || wanted > 1) {
      fail("{}: q is {}, and must be from 0 to 1", call, wanted);
    }
  }

  const dtype type = is_float(x.dtype()) ? x.dtype() : f64;
  const dtype working = ops::accumulator_for(type);
  const array grouped = permute_dims(x, joined(kept_axes, folded_axes)).reshape(rows);
  const columns inputs = find_neighbours(call, grouped, q, working);
  const auto blend = [&](composer&, const values& given) -> values {
    return {cast(type, interpolate(cast(working, given[0]), cast(working, given[1]), given[2],
                                   cast(working, given[3])))};
  };
  return map_columns(call, inputs, blend).front().reshape(result);
}

}  // namespace

array quantile(const array& x, double q, const axes& along, keep_axes keep) {
  return quantiles("quantile", x, {q}, {}, along, keep, from_selection);
}

array quantile(const array& x, const std::vector<double>& q, const axes& along, keep_axes keep) {
  return quantiles("quantile", x, q, q.size(), along, keep, from_selection);
}

array median(const array& x, const axes& along, keep_axes keep) {
  return quantiles("median", x, {0.5}, {}, along, keep, from_selection);
}

array nanquantile(const array& x, double q, const axes& along, keep_axes keep) {
  return quantiles("nanquantile", x, {q}, {}, along, keep, among_numbers);
}

array nanmedian(const array& x, const axes& along, keep_axes keep) {
  return quantiles("nanmedian", x, {0.5}, {}, along, keep, among_numbers);
}

}  // namespace fusile::core
