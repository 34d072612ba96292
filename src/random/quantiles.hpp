#pragma once

#include "graph/builder.hpp"

// From random bits to floats, by inverting distribution functions. So each element depends on its
// own bits alone, and needs no loop. `bits` is a u32 for an f32 result, and a u64 for an f64.
namespace fusile::random {

/// The top 24 or 53 bits as a fraction in [0, 1), with no rounding.
graph::value unit_fraction(graph::value bits);

/// All the bits as a fraction in (0, 1], which keeps its precision near 0.
graph::value open_fraction(graph::value bits);

/// At most 6.34 (f32) or 9.16 (f64) in size.
graph::value standard_normal(graph::value bits);

/// At most 22.9 (f32) or 45.1 (f64).
graph::value standard_exponential(graph::value bits);

/// How far from the mean, in deviations, the nearer end of a `normal_slice` may lie. The tail's
/// probability soon underflows a double beyond.
inline constexpr double farthest_slice = 37;

/// A part of the standard normal distribution. It holds the probabilities on either side of a point
/// separately, each scaled to reach 1, so that neither cancels nor underflows in a tail.
template <class Number>
struct normal_slice {
  /// `start + fraction * growth`.
  struct line {
    Number start;
    Number growth;
  };

  line below;
  line above;

  /// Twice the probability below, less one, from the middle of the slice.
  line balance;

  /// The logarithm to base 2 of four times both scales.
  Number log_scale;
};

normal_slice<double> slice_between(double low, double high);

graph::value sliced_normal(graph::value bits, const normal_slice<graph::value>& slice);

}  // namespace fusile::random
