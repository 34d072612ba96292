#pragma once

#include <cmath>
#include <cstdint>
#include <random>

#include "checks.hpp"

namespace fusile_test {

/// Host numbers for property tests, the same on every run and with every standard library.
class draws {
 public:
  explicit draws(std::uint64_t seed) : words_(seed) {}

  /// From `low` up to and with `high`.
  std::int64_t whole(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(words_() % static_cast<std::uint64_t>(high - low + 1));
  }

  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(words_() >> 11U), -53);
  }

  /// Of either sign, and of a size from 2^`least` up to 2^(`greatest` + 1).
  double of_size(int least, int greatest) {
    const double size = between(1, 2);
    const double sign = whole(0, 1) == 0 ? 1 : -1;
    return std::ldexp(sign * size, static_cast<int>(whole(least, greatest)));
  }

 private:
  std::mt19937_64 words_;
};

}  // namespace fusile_test
