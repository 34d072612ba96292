#pragma once

#include <cmath>
#include <type_traits>

#include <fusile/expr.hpp>

// The functions of <cmath>, for traced values and host numbers alike, with the standard's types:
// `float` if every argument is one, else `double`. So `pow(x, 2.F)` stays in f32, and `pow(x, 2)`
// does not.
//
// They take parameter packs so that, where `std` is in scope too, the standard's overload wins a
// call on host numbers and is not ambiguous.
namespace fusile::detail {

template <number... Ts>
using real_t = std::conditional_t<(std::same_as<host_t<Ts>, float> && ...), float, double>;

/// `a` if it comes first in the order of `code`, or is NaN; else `b`.
template <number A, number B>
auto extreme(op code, const A& a, const B& b) {
  using result = common_t<A, B>;
  if constexpr (any_traced<A, B>) {
    return expr<result>(calculate(code, a, b));
  } else {
    const auto first = core::cast<result>(a);
    const auto second = core::cast<result>(b);
    const bool wins = code == op::minimum ? first < second : first > second;
    return wins || std::isnan(first) ? first : second;
  }
}

template <number T>
auto magnitude(const T& x) {
  using result = promoted_t<T>;
  if constexpr (any_traced<T>) {
    return operate<result>(op::abs, x);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(x);
  } else {
    const auto bits = static_cast<std::make_unsigned_t<result>>(x);
    return static_cast<result>(x > T{} ? bits : -bits);
  }
}

template <number A, number B>
auto positive_difference(const A& a, const B& b) {
  const auto first = core::cast<real_t<A, B>>(a);
  const auto second = core::cast<real_t<A, B>>(b);
  return core::where(first <= second, real_t<A, B>{}, first - second);
}

}  // namespace fusile::detail

namespace fusile::core {

/// The smaller of two numbers, or NaN if either is.
template <detail::number A, detail::number B>
auto minimum(const A& a, const B& b) {
  return detail::extreme(detail::op::minimum, a, b);
}

/// The larger of two numbers, or NaN if either is.
template <detail::number A, detail::number B>
auto maximum(const A& a, const B& b) {
  return detail::extreme(detail::op::maximum, a, b);
}

/// Integers stay integers, and the lowest one wraps to itself.
template <detail::number... Ts>
  requires(sizeof...(Ts) == 1)
auto abs(const Ts&... x) {
  return detail::magnitude(x...);
}

template <detail::number... Ts>
  requires(sizeof...(Ts) == 2)
auto fdim(const Ts&... xs) {
  return detail::positive_difference(xs...);
}

#define FUSILE_CMATH(name, arity, code)                                                    \
  template <detail::number... Ts>                                                          \
    requires(sizeof...(Ts) == (arity))                                                     \
  auto name(const Ts&... xs) {                                                             \
    using real_type = detail::real_t<Ts...>;                                               \
    if constexpr (detail::any_traced<Ts...>) {                                             \
      using result = decltype(std::name(static_cast<real_type>(detail::host_t<Ts>{})...)); \
      return detail::operate<real_type, result>(detail::op::code, xs...);                  \
    } else {                                                                               \
      return std::name(static_cast<real_type>(xs)...);                                     \
    }                                                                                      \
  }

FUSILE_CMATH(fabs, 1, abs)
FUSILE_CMATH(fmin, 2, fmin)
FUSILE_CMATH(fmax, 2, fmax)
FUSILE_CMATH(fmod, 2, fmod)

/// IEEE's remainder, from the nearest quotient. The function on arrays is Python's.
FUSILE_CMATH(remainder, 2, ieee_remainder)

/// Rounds twice on a device that has no fused instruction.
FUSILE_CMATH(fma, 3, mul_add)

FUSILE_CMATH(floor, 1, floor)
FUSILE_CMATH(ceil, 1, ceil)
FUSILE_CMATH(trunc, 1, trunc)
FUSILE_CMATH(rint, 1, round_even)
FUSILE_CMATH(nearbyint, 1, round_even)

/// Halves go away from zero. The function on arrays takes them to the even neighbour, like `rint`.
FUSILE_CMATH(round, 1, round_away)

FUSILE_CMATH(isfinite, 1, isfinite)
FUSILE_CMATH(isinf, 1, isinf)
FUSILE_CMATH(isnan, 1, isnan)
FUSILE_CMATH(signbit, 1, signbit)

FUSILE_CMATH(pow, 2, pow)

// The functions from `sqrt` to `erfc`. One that <cmath> lacks takes only traced values.
#define FUSILE_CMATH_FUNCTION(name, arity, ...) FUSILE_CMATH(name, arity, name)
#define FUSILE_MATH_FUNCTION(name, arity, ...)                              \
  template <detail::number... Ts>                                           \
    requires(sizeof...(Ts) == (arity) && detail::any_traced<Ts...>)         \
  auto name(const Ts&... xs) {                                              \
    return detail::operate<detail::real_t<Ts...>>(detail::op::name, xs...); \
  }
#include <fusile/detail/operations.inc>

#undef FUSILE_CMATH

}  // namespace fusile::core
