#pragma once

#include <fusile/algorithms/transform.hpp>
#include <fusile/detail/comparing.hpp>

namespace fusile::detail {

// For each of `sought`. `is_before` takes an element and a value, and `is_after` a value and an
// element.
array lower_bounds(const char* call, const columns& sorted, const columns& sought,
                   const function_ptr& is_before);
array upper_bounds(const char* call, const columns& sorted, const columns& sought,
                   const function_ptr& is_after);
array are_present(const char* call, const columns& sorted, const columns& sought,
                  const function_ptr& is_before, const function_ptr& is_after);

/// Lazy searches for values of type `Sought` among sorted elements of type `Element`. Each traces
/// `less` only in the direction that it needs.
template <element Element, element Sought, class Less>
struct searches {
  array lower() const { return lower_bounds(at.name, sorted, sought, is_before()); }
  array upper() const { return upper_bounds(at.name, sorted, sought, is_after()); }
  array found() const { return are_present(at.name, sorted, sought, is_before(), is_after()); }

  function_ptr is_before() const { return trace_relation<Element, Sought>(at, less); }
  function_ptr is_after() const { return trace_relation<Sought, Element>(at, less); }

  call_site at;
  columns sorted;
  columns sought;
  const Less& less;
};

template <class It, class T, class Less>
auto search_for(const char* call, const It& first, const It& last, const T& value,
                const Less& less) {
  auto sought = as_element<value_t<It>>(value);
  const call_site at(call, first);
  return searches<value_t<It>, decltype(sought), Less>{at, at.read(first, last),
                                                       at.repeat(to_scalars(sought), 1), less};
}

template <class It, class Values, class Less>
searches<value_t<It>, value_t<Values>, Less> search_for_each(const call_site& at, const It& first,
                                                             const It& last, const Values& values,
                                                             const Values& values_last,
                                                             const Less& less) {
  return {at, at.read(first, last), at.read(values, values_last), less};
}

}  // namespace fusile::detail

// Searches. Those that return a position wait for it, and give `last` if there is none.
namespace fusile {

/// The first element that equals `value`.
template <detail::device_iterator It, class T>
It find(It first, It last, const T& value) {
  const detail::call_site at("find", first);
  return first +
         detail::find_flag(
             at.name, at.test(first, last, detail::equal_to_value<detail::value_t<It>>(value)));
}

template <detail::device_iterator It, detail::device_function Pred>
It find_if(It first, It last, const Pred& pred) {
  const detail::call_site at("find_if", first);
  return first + detail::find_flag(at.name, at.test(first, last, pred));
}

template <detail::device_iterator It, detail::device_function Pred>
It find_if_not(It first, It last, const Pred& pred) {
  const detail::call_site at("find_if_not", first);
  return first + detail::find_flag(at.name, at.test(first, last, pred), /*sought=*/false);
}

/// The first pair of elements that are not the `same`.
template <detail::device_iterator A, detail::device_iterator B,
          detail::device_function Same = std::equal_to<>>
std::pair<A, B> mismatch(A first, A last, B other, const Same& same = {}) {
  const detail::call_site at("mismatch", first, other);
  const detail::columns agree = at.map<bool, detail::argument_t<A>, detail::argument_t<B>>(
      same, detail::joined(at.read(first, last), at.read(other, last - first)));
  const std::int64_t position = detail::find_flag(at.name, agree.front(), /*sought=*/false);
  return {first + position, other + position};
}

// The rest bisect a range that is sorted by `less`.

/// The first element that is not less than `value`.
template <detail::device_iterator It, class T, detail::device_function Less = std::less<>>
It lower_bound(It first, It last, const T& value, const Less& less = {}) {
  const array position = detail::search_for("lower_bound", first, last, value, less).lower();
  return first + position.item<std::int64_t>();
}

/// The first element that `value` is less than.
template <detail::device_iterator It, class T, detail::device_function Less = std::less<>>
It upper_bound(It first, It last, const T& value, const Less& less = {}) {
  const array position = detail::search_for("upper_bound", first, last, value, less).upper();
  return first + position.item<std::int64_t>();
}

/// Both bounds.
template <detail::device_iterator It, class T, detail::device_function Less = std::less<>>
std::pair<It, It> equal_range(It first, It last, const T& value, const Less& less = {}) {
  const auto search = detail::search_for("equal_range", first, last, value, less);
  const auto [low, high] =
      detail::fetch_as<std::pair<std::int64_t, std::int64_t>>({search.lower(), search.upper()});
  return {first + low, first + high};
}

/// Whether some element is neither less nor greater than `value`.
template <detail::device_iterator It, class T, detail::device_function Less = std::less<>>
bool binary_search(It first, It last, const T& value, const Less& less = {}) {
  const array found = detail::search_for("binary_search", first, last, value, less).found();
  return found.item<bool>();
}

#define FUSILE_SEARCH_FOR_EACH(name, result, answer)                                               \
  template <detail::device_iterator It, detail::device_iterator Values,                            \
            detail::device_iterator Out, detail::device_function Less = std::less<>>               \
  Out name(It first, It last, Values values, Values values_last, Out out, const Less& less = {}) { \
    const detail::call_site at(#name, first, values, out);                                         \
    return at.write<result>(                                                                       \
        out, {detail::search_for_each(at, first, last, values, values_last, less).answer()});      \
  }

/// These write an index or a boolean for each of many values. They are lazy, and return the
/// output's end.
FUSILE_SEARCH_FOR_EACH(lower_bound, std::int64_t, lower)
FUSILE_SEARCH_FOR_EACH(upper_bound, std::int64_t, upper)
FUSILE_SEARCH_FOR_EACH(binary_search, bool, found)

#undef FUSILE_SEARCH_FOR_EACH

}  // namespace fusile
