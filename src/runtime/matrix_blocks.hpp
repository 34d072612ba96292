#pragma once

#include <bit>
#include <cstdint>

#include <fusile/dtype.hpp>

namespace fusile::runtime {

/// The most columns that the routines on panels eliminate, on a device whose workgroups hold so
/// many bytes: half of those take a square of this side.
constexpr std::int64_t max_panel_width(std::size_t held_bytes, dtype type) {
  return std::int64_t{1} << (std::bit_width(held_bytes / size_of(type) / 2) - 1) / 2;
}

}  // namespace fusile::runtime
