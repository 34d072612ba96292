#pragma once

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/map.hpp>
#include <fusile/mpi/array.hpp>

// The element-wise functions of plain arrays, where at least one argument is sharded. They are lazy
// and fuse. A plain array is the same on every rank, and broadcasts against all rows.
namespace fusile::mpi {

namespace detail {

template <class... Ts>
concept operands = ((std::same_as<Ts, array> || std::convertible_to<Ts, operand>) && ...);

/// `a = result`, if that keeps the shape and the dtype.
array& assign(const char* call, array& a, array result);

void evaluate(const std::vector<array>& arrays);

}  // namespace detail

inline namespace functions {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators.
#define FUSILE_ON_ROWS(name)                                                              \
  template <class... Arguments>                                                           \
    requires detail::with_sharded<Arguments...>                                           \
  array name(const Arguments&... arguments) {                                             \
    return detail::on_rows_of(                                                            \
               #name, [](const auto&... own) { return std::vector{core::name(own...)}; }, \
               arguments...)                                                              \
        .front();                                                                         \
  }

#define FUSILE_MATH_FUNCTION(name, ...) FUSILE_ON_ROWS(name)
#include <fusile/detail/operations.inc>

FUSILE_ON_ROWS(astype)
FUSILE_ON_ROWS(where)
FUSILE_ON_ROWS(add)
FUSILE_ON_ROWS(subtract)
FUSILE_ON_ROWS(multiply)
FUSILE_ON_ROWS(divide)
FUSILE_ON_ROWS(floor_divide)
FUSILE_ON_ROWS(remainder)
FUSILE_ON_ROWS(fmod)
FUSILE_ON_ROWS(pow)
FUSILE_ON_ROWS(negative)
FUSILE_ON_ROWS(positive)
FUSILE_ON_ROWS(abs)
FUSILE_ON_ROWS(sign)
FUSILE_ON_ROWS(square)
FUSILE_ON_ROWS(reciprocal)
FUSILE_ON_ROWS(make_complex)
FUSILE_ON_ROWS(real)
FUSILE_ON_ROWS(imag)
FUSILE_ON_ROWS(conj)
FUSILE_ON_ROWS(angle)
FUSILE_ON_ROWS(maximum)
FUSILE_ON_ROWS(minimum)
FUSILE_ON_ROWS(fmax)
FUSILE_ON_ROWS(fmin)
FUSILE_ON_ROWS(clip)
FUSILE_ON_ROWS(floor)
FUSILE_ON_ROWS(ceil)
FUSILE_ON_ROWS(trunc)
FUSILE_ON_ROWS(round)
FUSILE_ON_ROWS(isfinite)
FUSILE_ON_ROWS(isinf)
FUSILE_ON_ROWS(isnan)
FUSILE_ON_ROWS(signbit)
FUSILE_ON_ROWS(equal)
FUSILE_ON_ROWS(not_equal)
FUSILE_ON_ROWS(less)
FUSILE_ON_ROWS(less_equal)
FUSILE_ON_ROWS(greater)
FUSILE_ON_ROWS(greater_equal)
FUSILE_ON_ROWS(isclose)
FUSILE_ON_ROWS(nan_to_num)
FUSILE_ON_ROWS(logical_and)
FUSILE_ON_ROWS(logical_or)
FUSILE_ON_ROWS(logical_xor)
FUSILE_ON_ROWS(logical_not)
FUSILE_ON_ROWS(bitwise_and)
FUSILE_ON_ROWS(bitwise_or)
FUSILE_ON_ROWS(bitwise_xor)
FUSILE_ON_ROWS(bitwise_invert)
FUSILE_ON_ROWS(bitwise_left_shift)
FUSILE_ON_ROWS(bitwise_right_shift)
FUSILE_ON_ROWS(rotate_left)
FUSILE_ON_ROWS(rotate_right)
FUSILE_ON_ROWS(bitwise_count)
FUSILE_ON_ROWS(count_leading_zeros)
FUSILE_ON_ROWS(bit_cast)
FUSILE_ON_ROWS(zeros_like)
FUSILE_ON_ROWS(ones_like)
FUSILE_ON_ROWS(full_like)
#undef FUSILE_ON_ROWS

#define FUSILE_OPERATOR(sign)                                                                   \
  template <class A, class B>                                                                   \
    requires detail::with_sharded<A, B> && detail::operands<A, B>                               \
  array operator sign(const A& a, const B& b) {                                                 \
    const auto body = [](const operand& x, const operand& y) { return std::vector{x sign y}; }; \
    return detail::on_rows_of("operator" #sign, body, a, b).front();                            \
  }
#define FUSILE_OPERATOR_AND_ASSIGNMENT(sign)                  \
  FUSILE_OPERATOR(sign)                                       \
  template <class B>                                          \
    requires detail::operands<B>                              \
  array& operator sign##=(array & a, const B & b) {           \
    return detail::assign("operator" #sign "=", a, a sign b); \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_OPERATOR_AND_ASSIGNMENT(+)
FUSILE_OPERATOR_AND_ASSIGNMENT(-)
FUSILE_OPERATOR_AND_ASSIGNMENT(*)
FUSILE_OPERATOR_AND_ASSIGNMENT(/)
FUSILE_OPERATOR_AND_ASSIGNMENT(%)
FUSILE_OPERATOR_AND_ASSIGNMENT(&)
FUSILE_OPERATOR_AND_ASSIGNMENT(|)
FUSILE_OPERATOR_AND_ASSIGNMENT(^)
FUSILE_OPERATOR_AND_ASSIGNMENT(<<)
FUSILE_OPERATOR_AND_ASSIGNMENT(>>)
FUSILE_OPERATOR(==)
FUSILE_OPERATOR(!=)
FUSILE_OPERATOR(<)
FUSILE_OPERATOR(<=)
FUSILE_OPERATOR(>)
FUSILE_OPERATOR(>=)
FUSILE_OPERATOR(&&)
FUSILE_OPERATOR(||)
#undef FUSILE_OPERATOR_AND_ASSIGNMENT
#undef FUSILE_OPERATOR

inline array operator+(const array& x) { return positive(x); }
inline array operator-(const array& x) { return negative(x); }
inline array operator~(const array& x) { return bitwise_invert(x); }
inline array operator!(const array& x) { return logical_not(x); }

/// A plain array may take a whole one, as in `centres += sum(steps, {0})`.
#define FUSILE_ASSIGNMENT_TO_PLAIN(sign)                                \
  inline core::array& operator sign(core::array & a, const array & b) { \
    return a sign core::array(b);                                       \
  }
FUSILE_ASSIGNMENT_TO_PLAIN(+=)
FUSILE_ASSIGNMENT_TO_PLAIN(-=)
FUSILE_ASSIGNMENT_TO_PLAIN(*=)
FUSILE_ASSIGNMENT_TO_PLAIN(/=)
#undef FUSILE_ASSIGNMENT_TO_PLAIN

/// See `fusile::map`. If `f` gives a pair or a tuple, this gives a tuple of arrays.
template <array_element... Ts, class F, detail::any_array... Arrays>
  requires detail::with_sharded<Arrays...>
auto map(const F& f, const Arrays&... arrays) {
  const auto plain = [&](const auto&... own) { return fusile::map<Ts...>(f, own...); };
  using result = decltype(plain(array(arrays).local()...));
  const auto listed = [&](const auto&... own) {
    if constexpr (std::same_as<result, core::array>) {
      return std::vector{plain(own...)};
    } else {
      return std::apply([](const auto&... each) { return std::vector<core::array>{each...}; },
                        plain(own...));
    }
  };
  const std::vector<array> made = detail::on_rows_of("map", listed, arrays...);
  if constexpr (std::same_as<result, core::array>) {
    return made.front();
  } else {
    return [&]<std::size_t... Numbers>(std::index_sequence<Numbers...> /*all*/) {
      return std::tuple(made[Numbers]...);
    }(std::make_index_sequence<std::tuple_size_v<result>>());
  }
}

/// Starts this rank's work on the arrays. An error is held for the next collective call.
template <detail::any_array... Arrays>
  requires detail::with_sharded<Arrays...>
void eval(const Arrays&... arrays) {
  detail::evaluate({array(arrays)...});
}

}  // namespace functions
}  // namespace fusile::mpi
