#pragma once

#include <cstdint>
#include <vector>

#include "host_inputs.hpp"

// What the rows of vector algorithms make of the common inputs, on both sides.
namespace bench {

/// Integer rows work on the random words `(x * word_scale) << 8 ^ (y * word_scale)`.
inline constexpr float word_scale = 0x1p24F;

inline std::uint32_t random_word_at(const host_inputs& in, std::int64_t i) {
  return static_cast<std::uint32_t>(in.x[i] * word_scale) << 8 ^
         static_cast<std::uint32_t>(in.y[i] * word_scale);
}

inline std::vector<std::uint32_t> random_words(const host_inputs& in) {
  std::vector<std::uint32_t> words(in.size);
  for (std::int64_t i = 0; i < in.size; ++i) words[i] = random_word_at(in, i);
  return words;
}

/// Compactions and partitions keep the values below this, and the comparator orders by distance
/// from it.
inline constexpr float middle = 0.5F;

/// Equal keys come in runs of this length, which divides no tile.
inline constexpr std::uint32_t run_length = 25;

}  // namespace bench
