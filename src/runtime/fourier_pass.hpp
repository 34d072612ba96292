#pragma once

#include <vector>

#include "plan/step.hpp"

namespace fusile::runtime {

/// The fewest factors of `n`, about equal and none above `largest` unless it is a prime, largest
/// first. None if `n` has a prime factor above 13, which no kernel takes.
std::vector<std::int64_t> balanced_factors(std::int64_t n, std::int64_t largest);

/// A `graph::routine::fourier_pass` in the terms that the front end and the kernels share.
///
/// It takes `x`, shaped (outer, length, rest, inner), and gives `y`, shaped (outer, rest, length,
/// inner). Each *line* `x[o, :, p, q]` is transformed, and its frequency `k` is multiplied by the
/// root of unity of order `length * rest` to the power `p * k`, or in the last pass by the real
/// argument. What is left to do is a transform of `y` along its second axis.
///
/// A kernel transforms a line in place by decimation in frequency, in a *stage* for each radix.
struct fourier_pass {
  /// The inputs are the two parts of `x`, each the whole of an output.
  static fourier_pass of(const plan::step& planned);

  std::int64_t lines() const { return outer * rest * inner; }
  bool twiddles() const { return rest > 1; }

  dtype type;
  std::int64_t outer;
  std::int64_t length;
  std::int64_t rest;
  std::int64_t inner;
};

}  // namespace fusile::runtime
