#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include <fusile/dtype.hpp>

// A record is a struct or an enum that a vector holds as plain words, one array for each. Only
// lifted functions can make sense of them, so no type is a record unless FUSILE_LIFTS is defined.
namespace fusile::detail {

#ifdef FUSILE_LIFTS
inline constexpr bool lifts = true;
#else
inline constexpr bool lifts = false;
#endif

struct with_call_operator {
  void operator()() const;
};

/// Its call operator is ambiguous if `T` has one of any form.
template <class T>
struct beside_call_operator : T, with_call_operator {};

template <class T>
concept function_object =
    std::is_class_v<T> && (requires {
      &T::operator();
    } || (!std::is_final_v<T> && !requires { &beside_call_operator<T>::operator(); }));

template <class T>
inline constexpr std::size_t word_size = alignof(T) < 8 ? alignof(T) : 8;

template <class T>
inline constexpr std::size_t word_count = sizeof(T) / word_size<T>;

inline constexpr std::size_t max_record_words = 63;

template <class T>
inline constexpr bool is_group = false;

template <class... Parts>
inline constexpr bool is_group<std::tuple<Parts...>> = true;

template <class First, class Second>
inline constexpr bool is_group<std::pair<First, Second>> = true;

template <class T>
concept record =
    lifts && (std::is_class_v<T> || std::is_enum_v<T>) && !is_group<std::remove_cv_t<T>> &&
    !complex_number<std::remove_cv_t<T>> && !requires { typename T::iterator_category; } &&
    !std::is_empty_v<T> && !std::is_polymorphic_v<T> && std::is_trivially_copy_constructible_v<T> &&
    std::is_trivially_destructible_v<T> && std::is_default_constructible_v<T> &&
    std::is_copy_assignable_v<T> && word_count<T> <= max_record_words && !function_object<T>;

template <class T>
using word_of =
    std::conditional_t<(word_size<T> > 2),
                       std::conditional_t<word_size<T> == 8, std::uint64_t, std::uint32_t>,
                       std::conditional_t<word_size<T> == 2, std::uint16_t, std::uint8_t>>;

template <class T>
word_of<T> word_at(const T& whole, std::size_t number) {
  word_of<T> word;
  std::memcpy(&word, reinterpret_cast<const std::byte*>(&whole) + number * sizeof word,
              sizeof word);
  return word;
}

/// `map_leaves` for records. If `f` gives something else than words, the result is `first`.
template <class F, class First, class... Rest>
auto map_words(const F& f, const First& first, const Rest&... rest) {
  First mapped = first;
  for (std::size_t i = 0; i < word_count<First>; ++i) {
    const auto word = f(word_at(first, i), word_at(rest, i)...);
    if constexpr (std::is_same_v<decltype(word), const word_of<First>>) {
      std::memcpy(reinterpret_cast<std::byte*>(&mapped) + i * sizeof word, &word, sizeof word);
    }
  }
  return mapped;
}

}  // namespace fusile::detail
