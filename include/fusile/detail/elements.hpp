#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fusile/detail/never.hpp>
#include <fusile/detail/records.hpp>
#include <fusile/dtype.hpp>

namespace fusile::core {

template <arithmetic T>
class expr;

template <std::floating_point T>
class complex_expr;

}  // namespace fusile::core

// An element is a real or complex number, traced or on the host, a record, or a pair or tuple of
// elements. Its real numbers, the parts of its complex ones, and the words of its records are its
// leaves.
namespace fusile::detail {

template <class T>
struct element_traits {
  static constexpr bool is_element = array_element<T> || record<T>;
  static constexpr bool has_record = record<T>;
  static constexpr bool has_complex = complex_number<T>;
  static constexpr bool is_traced = false;
  using host = T;
};

template <class T>
struct element_traits<expr<T>> {
  static constexpr bool is_element = true;
  static constexpr bool has_record = false;
  static constexpr bool has_complex = false;
  static constexpr bool is_traced = true;
  using host = T;
};

template <class T>
struct element_traits<complex_expr<T>> : element_traits<std::complex<T>> {
  static constexpr bool is_traced = true;
};

template <class T>
concept element = element_traits<std::remove_cvref_t<T>>::is_element;

/// Whether some leaf of some type is traced.
template <class... Ts>
concept any_traced = (element_traits<std::remove_cvref_t<Ts>>::is_traced || ...);

template <class... Ts>
concept any_record = (element_traits<std::remove_cvref_t<Ts>>::has_record || ...);

template <class... Ts>
concept any_complex = (element_traits<std::remove_cvref_t<Ts>>::has_complex || ...);

/// `T` with plain numbers as its leaves.
template <class T>
using host_t = typename element_traits<std::remove_cvref_t<T>>::host;

template <template <class...> class Group, class... Parts>
struct group_traits {
  static constexpr bool is_element = (element<Parts> && ...);
  static constexpr bool has_record = any_record<Parts...>;
  static constexpr bool has_complex = any_complex<Parts...>;
  static constexpr bool is_traced = any_traced<Parts...>;
  using host = Group<host_t<Parts>...>;

  template <class... Others>
  using with = Group<Others...>;
};

template <class... Parts>
struct element_traits<std::tuple<Parts...>> : group_traits<std::tuple, Parts...> {};

template <class First, class Second>
struct element_traits<std::pair<First, Second>> : group_traits<std::pair, First, Second> {};

/// An element that is one real number, of either kind.
template <class T>
concept number = arithmetic<host_t<T>>;

template <class T>
concept complex_element = complex_number<host_t<T>>;

/// The length of a pair or tuple, -1 for a number, -2 for a record, and -3 for a complex number.
template <element T>
constexpr int part_count() {
  if constexpr (number<T>) {
    return -1;
  } else if constexpr (complex_element<T>) {
    return -3;
  } else if constexpr (record<T>) {
    return -2;
  } else {
    return std::tuple_size_v<T>;
  }
}

template <class F, element First, element... Rest>
auto map_leaves(const F& f, const First& first, const Rest&... rest);

template <std::size_t Index, class F, class... Groups>
auto map_part(const F& f, const Groups&... groups) {
  return detail::map_leaves(f, std::get<Index>(groups)...);
}

template <std::size_t... Indices, class F, class First, class... Rest>
auto map_parts(std::index_sequence<Indices...> /*all*/, const F& f, const First& first,
               const Rest&... rest) {
  using result = typename element_traits<First>::template with<decltype(detail::map_part<Indices>(
      f, first, rest...))...>;
  return result{detail::map_part<Indices>(f, first, rest...)...};  // braces fix the order
}

/// The complex number, traced value or array that has these parts; of anything else, a pair.
template <class Part>
auto with_parts(const Part& real, const Part& imaginary) {
  if constexpr (std::floating_point<Part>) {
    return std::complex(real, imaginary);
  } else if constexpr (requires {
                         requires std::floating_point<host_t<Part>> || !element<Part>;
                         make_complex(real, imaginary);
                       }) {
    return make_complex(real, imaginary);
  } else {
    return std::pair(real, imaginary);
  }
}

/// `f` of each leaf of `first` and the matching leaves of `rest`, from left to right, nested as
/// `first` is.
template <class F, element First, element... Rest>
auto map_leaves(const F& f, const First& first, const Rest&... rest) {
  if constexpr (((part_count<First>() != part_count<Rest>()) || ...)) {
    static_assert(never<First>,
                  "both sides of a where, and a loop's state and next state, must be nested alike: "
                  "two real numbers, two complex ones, or two tuples of one length");
    return first;
  } else if constexpr (number<First>) {
    return f(first, rest...);
  } else if constexpr (complex_element<First>) {
    const auto real = f(first.real(), rest.real()...);
    return detail::with_parts(real, f(first.imag(), rest.imag()...));
  } else if constexpr (record<First>) {
    return detail::map_words(f, first, rest...);
  } else {
    return detail::map_parts(std::make_index_sequence<part_count<First>()>(), f, first, rest...);
  }
}

}  // namespace fusile::detail
