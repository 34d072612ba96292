#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <fusile/dtype.hpp>

// All that a radix sort knows about the type of its keys. A key's rank is an unsigned number of the
// same size, which is smaller if the key belongs earlier.
namespace fusile::cpu {

/// Finds the bits in which the ranks of `count` keys differ from that of the key at `model`.
using varying_function = void (*)(const std::byte* keys, std::int64_t count, const std::byte* model,
                                  std::uint64_t* varying);
inline constexpr std::string_view varying_name = "varying";

/// Writes the 8 bits from `shift` up of each key's rank.
using digits_function = void (*)(const std::byte* keys, std::int64_t count, std::int64_t shift,
                                 std::uint8_t* digits);
inline constexpr std::string_view digits_name = "digits";

/// Writes where each of up to 256 keys belongs. `ranks` is for its own use. Both need room for a
/// vector more.
using places_function = void (*)(const std::byte* keys, std::int64_t count, std::uint64_t* ranks,
                                 std::uint8_t* places);
inline constexpr std::string_view places_name = "places";

std::string write_radix_module(dtype key, bool descending);

}  // namespace fusile::cpu
