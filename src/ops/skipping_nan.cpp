#include <cmath>

#include <fusile/reductions.hpp>
#include <fusile/statistics.hpp>

#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/reducers.hpp"

namespace fusile::core {
namespace {

/// `x` in the type that it accumulates in, with what the reductions need to know of its gaps.
struct gapped {
  gapped(const char* call, const array& x, const axes& its_axes)
      : type(is_float(component_type(x.dtype())) ? x.dtype() : f64),
        values(x.astype(ops::accumulator_for(type))),
        along(its_axes) {
    ops::resolve_axes(call, along, x.shape());
  }

  array count(keep_axes keep) const {
    return count_nonzero(!isnan(values), along, keep).astype(component_type(values.dtype()));
  }

  /// Of `terms` where `values` has no gap.
  array average(const array& terms, double correction, keep_axes keep) const {
    const array divisor = count(keep) - correction;
    return sum(where(isnan(values), 0, terms), along, keep) / where(divisor > 0, divisor, NAN);
  }

  dtype type;
  array values;
  const axes& along;
};

/// Two passes, so that nothing cancels.
array spread(const char* call, const array& x, const axes& along, double correction, keep_axes keep,
             bool takes_root) {
  if (!(correction >= 0)) fail("{}: the correction, {}, must be 0 or more", call, correction);
  const gapped given(call, x, along);
  const array squares = square(abs(given.values - given.average(given.values, 0, keepdims)));
  const array variance = given.average(squares, correction, keep);
  return (takes_root ? sqrt(variance) : variance).astype(component_type(given.type));
}

array position_of(const array& extreme, const array& x, const axes& along, keep_axes keep) {
  return where(all(isnan(x), along, keep), -1, argmax(x == extreme, along, keep));
}

array without_nan(const array& x, int neutral) {
  return x.dtype() == boolean ? x : where(isnan(x), neutral, x);
}

}  // namespace

array nansum(const array& x, const axes& along, keep_axes keep) {
  return sum(without_nan(x, 0), along, keep);
}
array nanprod(const array& x, const axes& along, keep_axes keep) {
  return prod(without_nan(x, 1), along, keep);
}

array nanmean(const array& x, const axes& along, keep_axes keep) {
  const gapped given("nanmean", x, along);
  return given.average(given.values, 0, keep).astype(given.type);
}

array nanvar(const array& x, const axes& along, keep_axes keep) {
  return nanvar(x, along, 0, keep);
}
array nanstd(const array& x, const axes& along, keep_axes keep) {
  return nanstd(x, along, 0, keep);
}

array nanvar(const array& x, const axes& along, double correction, keep_axes keep) {
  return spread("nanvar", x, along, correction, keep, /*takes_root=*/false);
}

array nanstd(const array& x, const axes& along, double correction, keep_axes keep) {
  return spread("nanstd", x, along, correction, keep, /*takes_root=*/true);
}

array nanargmax(const array& x, const axes& along, keep_axes keep) {
  return position_of(nanmax(x, along, keepdims), x, along, keep);
}
array nanargmin(const array& x, const axes& along, keep_axes keep) {
  return position_of(nanmin(x, along, keepdims), x, along, keep);
}

}  // namespace fusile::core
