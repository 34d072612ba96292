#pragma once

#include "call.hpp"

// Numbers on their way between Nushell and a device.
namespace fusile::nu {

/// As `--round` asks.
inline int_rounding rounding_of(const call& made) {
  return made.has_switch("round") ? int_rounding::allowed : int_rounding::refused;
}

array upload(const std::vector<double>& values, const shape& lengths, dtype type,
             const device& where);

/// Waits for the elements, and gives floats nested as deep as the rank.
grid download(const array& values, span at);

}  // namespace fusile::nu
