#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

namespace fusile::compat {

/// What a zip gives: a tuple of references which, unlike the standard library's, can be swapped as
/// a temporary. `std::sort` and `std::reverse` need that.
template <class References, class Value>
struct zip_reference : References {
  explicit zip_reference(References parts) : References(std::move(parts)) {}

  using References::operator=;

  // NOLINTNEXTLINE(performance-noexcept-swap): it may read from a device.
  friend void swap(zip_reference a, zip_reference b) {
    Value held(static_cast<const References&>(a));
    a = b;
    b = std::move(held);
  }
};

}  // namespace fusile::compat

// As for a `device_reference`, the general `std::swap` would lose an element.
// NOLINTBEGIN(bugprone-std-namespace-modification): Thrust programs call it, and bind the parts of
// a zip.
namespace std {

template <class References, class Value>
void swap(fusile::compat::zip_reference<References, Value>& a,
          fusile::compat::zip_reference<References, Value>& b) noexcept(false) {
  swap(std::as_const(a), std::as_const(b));
}

}  // namespace std

template <class References, class Value>
struct std::tuple_size<fusile::compat::zip_reference<References, Value>>
    : std::tuple_size<References> {};

template <std::size_t Index, class References, class Value>
struct std::tuple_element<Index, fusile::compat::zip_reference<References, Value>>
    : std::tuple_element<Index, References> {};
// NOLINTEND(bugprone-std-namespace-modification)
