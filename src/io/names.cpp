#include "io/names.hpp"

#include <array>
#include <bit>

#include <fmt/format.h>

namespace fusile::io {
namespace {

/// The bytes of the first character, or 0 if it is ill-formed.
std::size_t character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t size = std::countl_one(lead);
  if (size == 0) return 1;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  char32_t code = lead & (0x7fU >> size);
  for (const unsigned char next : text.substr(1, size - 1)) {
    if (std::countl_one(next) != 1) return 0;
    code = code << 6 | (next & 0x3fU);
  }
  constexpr std::array<char32_t, 5> least_of_size{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least_of_size[size] && code <= 0x10ffff && !is_surrogate ? size : 0;
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

std::string in_quotes(std::string_view name) {
  std::string shown = "\"";
  while (!name.empty()) {
    const auto lead = static_cast<unsigned char>(name.front());
    const std::size_t size = lead < ' ' || lead == 0x7f ? 0 : character_size(name);
    shown += size == 0 ? fmt::format("\\x{:02x}", lead) : std::string(name.substr(0, size));
    name.remove_prefix(size == 0 ? 1 : size);
  }
  return shown + '"';
}

}  // namespace fusile::io
