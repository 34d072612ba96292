#include "lift/program.hpp"

#include <cxxabi.h>

#include <bit>
#include <cstdlib>
#include <memory>

namespace fusile::lift {

std::string demangled(std::string_view symbol) {
  std::string text(symbol);
  if (!symbol.starts_with("_Z")) return text;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : text;
}

dtype value_type::container() const {
  if (is == kind::real) return bits == 32 ? f32 : f64;
  return bits == 1 ? boolean : integer_type(std::bit_ceil(bytes()), /*is_signed=*/false);
}

}  // namespace fusile::lift
