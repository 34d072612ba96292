#pragma once

#include <type_traits>
#include <variant>

namespace fusile {

/// Several lambdas as one, for `std::visit`. A kind that none of them takes is a compile error.
template <class... Lambdas>
struct overloaded : Lambdas... {
  using Lambdas::operator()...;
};

template <class... Lambdas>
overloaded(Lambdas...) -> overloaded<Lambdas...>;

template <class Kind, class Variant>
inline constexpr bool is_alternative = false;

template <class Kind, class... Kinds>
inline constexpr bool is_alternative<Kind, std::variant<Kinds...>> =
    (std::is_same_v<Kind, Kinds> || ...);

}  // namespace fusile
