#pragma once

#include <bit>
#include <cstdint>

namespace fusile::base {

/// Division by a number that is known before a kernel starts, in three instructions: for every `n`
/// below 2^31, the quotient is `(multiply_high(n, multiplier) + n) >> shift`.
struct reciprocal {
  /// The divisor is from 1 to 2^31 - 1.
  constexpr explicit reciprocal(std::uint64_t divisor)
      : shift(std::bit_width(divisor - 1)),
        multiplier((((1ULL << shift) - divisor) << 32U) / divisor + 1) {}

  std::uint32_t shift;
  std::uint32_t multiplier;
};

}  // namespace fusile::base
