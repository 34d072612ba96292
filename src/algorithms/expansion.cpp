#include <fusile/creation.hpp>
#include <fusile/cumulative.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/flat_map.hpp>
#include <fusile/joining.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/writing.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"

namespace fusile {
namespace {

using namespace algorithms;

/// Each element marks where its results start, and a running maximum spreads the marks.
expansion expand(const char* call, const array& counts) {
  check_one_axis(call, "the counts", counts);
  if (!is_integer(counts.dtype()) && counts.dtype() != boolean) {
    fail("{}: the counts are {}, not integers; convert them with astype", call, counts.dtype());
  }
  const device home = counts.device();
  if (counts.size() == 0) return {zeros(0, i64, home), zeros(0, i64, home)};
  const array least = min(counts);
  const array rough_total = sum(counts.astype(f32));
  const array ends = cumulative_sum(counts, 0, i64);
  eval(least, rough_total, ends);
  if (least.item<double>() < 0) fail("{}: the count {} is negative", call, least.item());
  if (rough_total.item<double>() > 0x1p59)
    fail("{}: the counts add up to {}, too many for an array", call, rough_total.item());

  const auto total = ends[-1].item<std::int64_t>();
  const array starts = ends - counts.astype(i64);
  const dtype index = index_type(counts.size());
  const array marks =
      ops::scatter(call, zeros(total, index, home), where(counts != 0, starts, total),
                   counting(call, counts.size(), home).astype(index));
  const array owners = cumulative_max(marks).astype(i64);
  return {owners,
          counting(call, total, home) - gather_along(call, starts, owners, 0, reach::within)};
}

}  // namespace

expansion core::expand_counts(const array& counts) { return expand("expand_counts", counts); }

detail::columns detail::expanded(const array& counts, const columns& inputs) {
  const char* call = "flat_map";
  const auto [owners, ranks] = expand(call, counts);
  columns all{ranks};
  for (const array& input : inputs) {
    if (input.shape() != counts.shape())
      fail("{}: an array has shape {}, and the counts {}", call, input.shape(), counts.shape());
    all.push_back(gather_along(call, input, owners, 0, reach::within));
  }
  return all;
}

array core::repeat(const array& x, const array& counts, std::optional<int> axis) {
  const char* call = "repeat";
  if (!axis) return repeat(flattened(x), counts, 0);
  const std::size_t along = ops::resolve_axis(call, *axis, x.shape());
  const std::int64_t length = x.shape()[along];
  if (counts.size() != 1 && counts.shape() != shape(length)) {
    fail("{}: the counts have shape {}, and axis {} of shape {} needs {} or one", call,
         counts.shape(), *axis, x.shape(), length);
  }
  const array owners = expand(call, broadcast_to(flattened(counts), length)).owners;
  return gather_along(call, x, lay_along(owners, along, x.ndim()), along, reach::within);
}

}  // namespace fusile
