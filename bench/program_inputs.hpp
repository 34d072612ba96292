#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

// What the rows of small calls and whole programs make of the common inputs, on both sides.
namespace bench {

/// Small calls take this many of `x`.
inline constexpr std::int64_t small_size = 1024;

/// Each of this many dependent transforms computes `v * damping + x`.
inline constexpr int transform_count = 100;
inline constexpr float damping = 0.5F;

/// A function that runs on the host takes at most this many of `x`, as it is slow.
inline std::int64_t host_functor_size(std::int64_t size) {
  return std::min<std::int64_t>(size, 1 << 24);
}

/// The points of k-means are the first rows of `x`, and its centres the first rows of `y`.
inline constexpr int dimensions = 16;
inline constexpr int centre_count = 50;

inline std::int64_t point_count(std::int64_t size) {
  return std::min<std::int64_t>(size / dimensions, 10'000'000);
}

/// The heat equation's plate is the largest square of `x`.
inline std::int64_t plate_side(std::int64_t size) {
  return static_cast<std::int64_t>(std::sqrt(size));
}

}  // namespace bench
