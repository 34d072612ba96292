#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace bench {

/// An m by k matrix from the start of `x`, times a k by n one from the start of `y`.
struct product_shape {
  std::int64_t m;
  std::int64_t k;
  std::int64_t n;

  /// Whether the left factor lies in memory as k rows of m.
  bool is_transposed = false;

  /// Whether the right factor is read from `x` too.
  bool reads_x_twice = false;
};

/// A side that is `at_default` for 2^28 elements, and goes with the square root of their number.
inline std::int64_t scaled_side(std::int64_t size, std::int64_t at_default) {
  return std::max<std::int64_t>(2, static_cast<std::int64_t>(std::sqrt(size)) * at_default / 16384);
}

template <int Side>
product_shape square_product(std::int64_t size) {
  const std::int64_t side = scaled_side(size, Side);
  return {side, side, side};
}

template <bool IsTransposed>
product_shape vector_product(std::int64_t size) {
  const std::int64_t side = scaled_side(size, 16384);
  return {side, side, 1, IsTransposed};
}

/// Half of `x` as 32 columns, transposed, times itself.
constexpr product_shape tall_product(std::int64_t size) { return {32, size / 64, 32, true, true}; }

}  // namespace bench
