#pragma once

#include <sys/random.h>

#include <cstdint>
#include <stdexcept>

namespace fusile::nu {

/// 64 random bits from the system.
inline std::uint64_t entropy() {
  std::uint64_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) throw std::runtime_error("the system has no entropy");
  return bits;
}

}  // namespace fusile::nu
