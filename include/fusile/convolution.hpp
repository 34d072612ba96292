#pragma once

#include <cstdint>

#include <fusile/array.hpp>

namespace fusile::core {

/// Which results a convolution gives, as in SciPy.
enum class convolve_mode : std::uint8_t {
  full,   // wherever the two arrays overlap
  same,   // the middle of those, in the shape of `x`
  valid,  // only where one array lies wholly inside the other
};

enum class convolve_method : std::uint8_t {
  automatic,  // by FFT if that is clearly faster, and the arrays are finite floats or complex
  direct,     // each result's error is small beside its own terms
  fft,        // each result's error is small beside the largest results
};

/// The convolution of two arrays of one rank that are not empty, with zeros beyond their edges. It
/// has their promoted type, which may not be boolean. f16 accumulates in f32, and integers wrap.
/// Starts the work behind the larger array. It waits only to learn whether an FFT may be chosen.
array convolve(const array& x, const array& weights, convolve_mode mode = convolve_mode::full,
               convolve_method method = convolve_method::automatic);

/// `convolve` with the weights conjugated, and reversed along every axis.
array correlate(const array& x, const array& weights, convolve_mode mode = convolve_mode::full,
                convolve_method method = convolve_method::automatic);

}  // namespace fusile::core
