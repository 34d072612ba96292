#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>

#include <fusile/detail/range.hpp>

namespace fusile::detail {

/// The most elements that can be written through `out`, or `INT64_MAX` if no vector's end tells.
/// An algorithm that keeps only some elements needs no longer buffers than that.
template <device_iterator Out>
std::int64_t capacity_of(const Out& out) {
  if constexpr (requires { out.storage(); }) {
    return out.storage()->size() - out.position();
  } else if constexpr (requires { out.get_iterator_tuple(); }) {
    return std::apply(
        [](const auto&... parts) { return std::min({detail::capacity_of(parts)...}); },
        out.get_iterator_tuple());
  } else if constexpr (requires { out.functor(); } || requires { out.elements(); }) {
    return detail::capacity_of(out.base());  // A permutation takes an index for each element.
  } else if constexpr (requires { out.stride(); }) {
    return out.stride() > 0 ? detail::capacity_of(out.base()) : INT64_MAX;
  } else if constexpr (requires { out.base().position(); }) {
    return out.base().position();  // It runs backwards.
  } else {
    return INT64_MAX;
  }
}

}  // namespace fusile::detail
