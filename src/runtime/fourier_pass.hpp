#pragma once

#include <array>
#include <vector>

#include "plan/step.hpp"

namespace fusile::runtime {

/// The primes that a line's length may be made of.
inline constexpr std::array fourier_primes{2, 3, 5, 7, 11, 13};

/// A `graph::routine::fourier_pass` in the terms that the front end and the kernels share.
///
/// It takes `x`, shaped (outer, length, rest, inner), and gives `y`, shaped (outer, rest, length,
/// inner). Each *line* `x[o, :, p, q]` is transformed, and its frequency `k` is multiplied by the
/// root of unity of order `length * rest` to the power `p * k`, and by the real argument. What is
/// left to do is a transform of `y` along its second axis.
///
/// A kernel transforms a line in place by decimation in frequency, in a *stage* for each radix.
struct fourier_pass {
  /// The inputs, each the whole of an output. The roots are those of order `length`, and if `rest`
  /// is above 1 those of order `length * rest` to the powers below `fine_roots` and then to its
  /// multiples. The u32 positions say where the stages leave each frequency.
  enum input : std::uint8_t { real, imaginary, real_roots, imaginary_roots, positions };

  static fourier_pass of(const plan::step& planned);

  /// The most stages of any line that a device takes.
  static constexpr std::size_t max_stages = 8;
  std::vector<int> radices() const;

  std::int64_t lines() const { return outer * rest * inner; }
  bool twiddles() const { return rest > 1; }
  int fine_bits() const;
  std::int64_t fine_roots() const { return std::int64_t{1} << fine_bits(); }
  std::int64_t root_count() const;

  dtype type;
  std::int64_t outer;
  std::int64_t length;
  std::int64_t rest;
  std::int64_t inner;
};

}  // namespace fusile::runtime
