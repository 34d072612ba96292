#pragma once

#include "ops/composer.hpp"

// A truncated normal draw as an offset from the bound that is nearer to the mean. Where all draws
// lie close to that bound, `mean + deviation * z` would spend its digits on the way there.
namespace fusile::random {

struct normal_interval {
  double mean;
  double deviation;
  double low;
  double high;

  /// Whether it is narrow or far from the mean, as `normal_from_bound` needs.
  bool hugs_a_bound() const;
};

/// The quantile at the u32 or u64 `bits`, as an f32 or f64. Rounding may carry it past a bound.
graph::value normal_from_bound(ops::composer& f, graph::value bits,
                               const normal_interval& interval);

}  // namespace fusile::random
