#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "checks.hpp"

namespace fusile_test {

/// Around each subgroup width and tile size, and over many tiles.
inline constexpr std::array sample_sizes{
    0,   1,   2,   3,   4,    5,    7,    8,    9,    15,   16,   17,   31,   32,   33,   255,
    256, 257, 512, 513, 1023, 1024, 1025, 2047, 2049, 4095, 4096, 4097, 8191, 8192, 8193, 50'021};

/// For algorithms that only combine the steps which `sample_sizes` covers.
inline constexpr std::array few_sizes{0, 1, 2, 9, 33, 257, 4097, 20'011};

/// Whole numbers from 0 to short of `limit`, which depend on the arguments alone.
template <class T = int>
std::vector<T> sample(int count, std::uint32_t limit, int seed = 0) {
  std::minstd_rand words(count + 7919 * seed + 1);
  std::vector<T> numbers(count);
  for (T& number : numbers) number = static_cast<T>(words() % limit);
  return numbers;
}

}  // namespace fusile_test
