#pragma once

#include <cstdint>
#include <vector>

#include <fusile/array.hpp>

namespace fusile::core {

/// How many elements an axis gains at each end.
struct pad_width {
  std::int64_t before;
  std::int64_t after;
};

/// What lies beyond the ends of `a b c d`.
enum class pad_mode : std::uint8_t {
  constant,   // 0 0 | a b c d | 0 0
  edge,       // a a | a b c d | d d
  reflect,    // c b | a b c d | c b
  symmetric,  // b a | a b c d | d c
  wrap,       // c d | a b c d | a b
};

/// `x` with margins of `value`. There is a width for each axis, or one for all. Lazy.
array pad(const array& x, const std::vector<pad_width>& widths, scalar value = 0);

/// `x` with margins that `mode` fills. They may be longer than the axis. Lazy.
array pad(const array& x, const std::vector<pad_width>& widths, pad_mode mode);

}  // namespace fusile::core
