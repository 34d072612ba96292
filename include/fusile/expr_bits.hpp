#pragma once

#include <bit>
#include <concepts>
#include <type_traits>

#include <fusile/expr.hpp>

// The functions on bits of <fusile/elementwise.hpp>, for traced values and host numbers alike. They
// work at the width of the argument's own type, and counts are `int`.
namespace fusile::detail {

template <class T>
concept bit_pattern = number<T> && is_integer(dtype_of<host_t<T>>);

template <class T>
auto as_unsigned(const T& x) {
  return core::cast<std::make_unsigned_t<host_t<T>>>(x);
}

}  // namespace fusile::detail

namespace fusile::core {

template <detail::bit_pattern T>
auto bitwise_count(const T& x) {
  using own = detail::host_t<T>;
  if constexpr (detail::any_traced<T>) {
    return expr<int>(
        detail::operate<own>(detail::op::count_bits, detail::operate<own>(detail::op::abs, x)));
  } else {
    const auto bits = detail::as_unsigned(x);
    return std::popcount(x > 0 ? bits : static_cast<decltype(bits)>(-bits));
  }
}

template <detail::bit_pattern T>
auto count_leading_zeros(const T& x) {
  if constexpr (detail::any_traced<T>) {
    return expr<int>(detail::operate<detail::host_t<T>>(detail::op::count_leading_zeros, x));
  } else {
    return std::countl_zero(detail::as_unsigned(x));
  }
}

template <detail::bit_pattern T, detail::bit_pattern Count>
auto rotate_left(const T& x, const Count& count) {
  if constexpr (detail::any_traced<T, Count>) {
    return detail::operate<detail::host_t<T>>(detail::op::rotate_left, x, count);
  } else {
    return static_cast<T>(std::rotl(detail::as_unsigned(x), static_cast<std::uint8_t>(count)));
  }
}

template <detail::bit_pattern T, detail::bit_pattern Count>
auto rotate_right(const T& x, const Count& count) {
  return core::rotate_left(x, -core::cast<unsigned>(count));
}

template <arithmetic To, detail::number... From>
  requires(sizeof...(From) == 1 && ((sizeof(To) == sizeof(detail::host_t<From>)) && ...))
auto bit_cast(const From&... x) {
  if constexpr (detail::any_traced<From...>) {
    return expr<To>(detail::trace_bit_cast(x.symbol()..., dtype_of<To>, dtype_of<To>));
  } else {
    return std::bit_cast<To>(x...);
  }
}

}  // namespace fusile::core
