#pragma once

#include <cmath>
#include <numbers>

#include "checks.hpp"

namespace fusile_test {

using fu::random::mtgp32;
using fu::random::philox;
using words = std::vector<std::uint32_t>;

/// Where seed 42 of Philox has the words ffffffff and 00000000.
inline constexpr std::uint64_t all_ones = 4045809557;
inline constexpr std::uint64_t all_zeros = 1695571982;

inline philox philox_at(std::uint64_t position, std::uint64_t seed = 42, std::uint64_t stream = 0) {
  philox generator(seed, stream);
  generator.discard(position);
  return generator;
}

words next_words(fu::random::generator auto& source, std::int64_t count) {
  return fu::random::bits(source, {count}).template to_vector<std::uint32_t>();
}

/// The probability that a standard normal lies above `x`.
inline real normal_above(real x) { return std::erfc(x / std::numbers::sqrt2_v<real>) / 2; }

template <class Generator>
class EitherGenerator : public testing::Test {
 protected:
  Generator source{20240229};
};

using generators = testing::Types<philox, mtgp32>;

}  // namespace fusile_test
