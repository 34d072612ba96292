#pragma once

namespace fusile::detail {

/// Lets a `static_assert` wait until its branch is taken.
template <class...>
inline constexpr bool never = false;

}  // namespace fusile::detail
