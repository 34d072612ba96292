#pragma once

#include <tuple>
#include <utility>

#include <fusile/complex_expr.hpp>

namespace fusile::detail {

/// `from` with the nesting and the number types of `To`. What was traced stays traced.
template <element To, element From>
auto convert(const From& from) {
  if constexpr (any_record<To, From>) {
    return static_cast<host_t<To>>(from);
  } else if constexpr (complex_element<To> && number<From>) {
    return std::conditional_t<any_traced<From>, traced_t<To>, host_t<To>>(from);
  } else {
    return detail::map_leaves(
        []<class Leaf>(Leaf /*zero*/, const auto& leaf) { return core::cast<Leaf>(leaf); },
        host_t<To>{}, from);
  }
}

template <class A, class B>
expr<bool> all_parts_equal(const A& a, const B& b) {
  expr<bool> so_far(trace_literal(true));
  detail::map_leaves([&](const auto& x, const auto& y) { return so_far = so_far && x == y; }, a, b);
  return so_far;
}

/// Dictionary order.
template <class A, class B>
expr<bool> parts_precede(const A& a, const B& b) {
  expr<bool> precedes;
  expr<bool> follows;
  const auto weigh = [&](const auto& x, const auto& y) {
    precedes = precedes || (!follows && x < y);
    return follows = follows || y < x;
  };
  detail::map_leaves(weigh, a, b);
  return precedes;
}

}  // namespace fusile::detail

namespace fusile::core {

// Pairs and tuples of traced values compare as those of numbers do.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and expressions.
#define FUSILE_COMPARISON(sign, result)                                            \
  template <class... A, class... B>                                                \
    requires detail::any_traced<A..., B...>                                        \
  expr<bool> operator sign(const std::tuple<A...>& a, const std::tuple<B...>& b) { \
    return result;                                                                 \
  }                                                                                \
  template <class A, class B>                                                      \
    requires detail::any_traced<A, B>                                              \
  expr<bool> operator sign(const std::pair<A, B>& a, const std::pair<A, B>& b) {   \
    return result;                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_COMPARISON(==, detail::all_parts_equal(a, b))
FUSILE_COMPARISON(!=, !detail::all_parts_equal(a, b))
FUSILE_COMPARISON(<, detail::parts_precede(a, b))
FUSILE_COMPARISON(>, detail::parts_precede(b, a))
FUSILE_COMPARISON(<=, !detail::parts_precede(b, a))
FUSILE_COMPARISON(>=, !detail::parts_precede(a, b))

#undef FUSILE_COMPARISON

}  // namespace fusile::core

namespace fusile::detail {

/// The smaller or the larger of two elements, after converting both to `T` unless that is void.
template <op Code, class T>
struct extreme_functor {
  template <element A, element B>
  auto operator()(const A& a, const B& b) const {
    if constexpr (!std::is_void_v<T>) {
      return extreme_functor<Code, void>{}(detail::convert<T>(a), detail::convert<T>(b));
    } else if constexpr (number<A>) {
      return detail::extreme(Code, a, b);
    } else if constexpr (any_record<A>) {
      return (Code == op::minimum ? b < a : a < b) ? b : a;
    } else {
      return core::where(Code == op::minimum ? b < a : a < b, b, a);
    }
  }
};

}  // namespace fusile::detail

namespace fusile::core {

/// The smaller of two elements, to pass as `min_op{}`. Of two numbers, NaN if either is.
template <class T = void>
struct min_op : detail::extreme_functor<detail::op::minimum, T> {};

/// The larger of two elements, to pass as `max_op{}`. Of two numbers, NaN if either is.
template <class T = void>
struct max_op : detail::extreme_functor<detail::op::maximum, T> {};

}  // namespace fusile::core
