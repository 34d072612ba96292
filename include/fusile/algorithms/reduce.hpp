#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <utility>
#include <vector>

#include <fusile/algorithms/transform.hpp>
#include <fusile/detail/capacity.hpp>
#include <fusile/detail/totals.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

// Algorithms that give the host a result. Each waits, and takes one pass, which the lazy work on
// its input joins. An operator must be associative; it need not commute or have an identity.
namespace fusile::detail {

/// `initial`, then all the elements in order, combined. `combine` works in the types of `values`,
/// and each total is converted to those of `initial`.
scalars fold(const char* call, const columns& values, const scalars& initial,
             const function_ptr& combine);

enum class end_of_order : bool { least, greatest };

/// The position of the first element at each wanted end of the order, or 0 if there is none.
std::vector<std::int64_t> find_extremes(const char* call, const columns& values,
                                        const function_ptr& less,
                                        std::initializer_list<end_of_order> wanted);

/// The first key and the combined values of each run of keys that are the `same`, for outputs that
/// start these vectors, if any, and have this `capacity`. Waits.
std::pair<columns, columns> fold_runs(const char* call, const columns& keys,
                                      const columns& next_keys, const columns& values,
                                      const function_ptr& same, const function_ptr& combine,
                                      vector_storage* keys_output, vector_storage* values_output,
                                      std::int64_t capacity);

template <element Term, class T, class Operator>
T fold_terms(const call_site& at, const columns& terms, const T& initial, const Operator& combine) {
  static_assert(
      !converts_by_leaves<T, Term> || leaf_count<T>() == leaf_count<Term>(),
      "these elements do not convert to the initial value: they are not tuples of one length");
  using partial = partial_total_t<Operator, T, Term>;
  return from_scalars<T>(fold(at.name, at.convert<partial, Term>(terms), to_scalars(initial),
                              trace_as<partial, partial, partial>(at.name, at.where, combine)));
}

template <class It, class Less>
std::vector<std::int64_t> extremes_in(const char* call, const It& first, const It& last,
                                      const Less& less,
                                      std::initializer_list<end_of_order> wanted) {
  const call_site at(call, first);
  return find_extremes(call, at.read(first, last),
                       trace_as<bool, value_t<It>, value_t<It>>(call, at.where, less), wanted);
}

}  // namespace fusile::detail

namespace fusile {

/// The total has the type of `initial`. `combine` sees each element at its own type; by default it
/// converts the element to that of the total, and adds it.
template <detail::device_iterator It, class T = detail::value_t<It>,
          detail::device_function Operator = std::plus<detail::total_t<It, T>>>
auto reduce(It first, It last, const T& initial = {}, const Operator& combine = {}) {
  using Element = detail::value_t<It>;
  const detail::call_site at("reduce", first);
  return detail::fold_terms<Element>(at, at.read(first, last), detail::as_element<Element>(initial),
                                     combine);
}

template <detail::device_iterator It, detail::device_function F, class T,
          detail::device_function Operator>
auto transform_reduce(It first, It last, const F& f, const T& initial, const Operator& combine) {
  using Element = detail::value_t<It>;
  using Term = detail::traced_result_t<F, Element>;
  const detail::call_site at("transform_reduce", first);
  return detail::fold_terms<Term>(at, at.map<Term, detail::argument_t<It>>(f, at.read(first, last)),
                                  detail::as_element<Term>(initial), combine);
}

/// Combines `initial` and each `multiply(first[i], other[i])` with `add`. By default the products
/// too are formed in the type of `initial`.
template <detail::device_iterator It, detail::device_iterator Other, class T,
          detail::device_function Add = std::plus<>,
          detail::device_function Multiply = std::multiplies<detail::total_t<It, T>>>
auto inner_product(It first, It last, Other other, const T& initial, const Add& add = {},
                   const Multiply& multiply = {}) {
  using Term = detail::traced_result_t<Multiply, detail::value_t<It>, detail::value_t<Other>>;
  const detail::call_site at("inner_product", first, other);
  const detail::columns products = at.map<Term, detail::argument_t<It>, detail::argument_t<Other>>(
      multiply, detail::joined(at.read(first, last), at.read(other, last - first)));
  return detail::fold_terms<Term>(at, products, detail::as_element<detail::value_t<It>>(initial),
                                  add);
}

/// For each run of neighbouring keys that are the `same`, writes its first key and its values
/// combined. Returns the ends of both outputs, which need room only for what is written.
template <detail::device_iterator Keys, detail::device_iterator Values,
          detail::device_iterator KeysOut, detail::device_iterator ValuesOut,
          detail::device_function Same = std::equal_to<>,
          detail::device_function Operator = std::plus<>>
std::pair<KeysOut, ValuesOut> reduce_by_key(Keys keys, Keys keys_end, Values values,
                                            KeysOut keys_out, ValuesOut values_out,
                                            const Same& same = {}, const Operator& combine = {}) {
  using Key = detail::value_t<Keys>;
  using T = detail::value_t<Values>;
  const detail::call_site at("reduce_by_key", keys, values, keys_out, values_out);
  const auto count = keys_end - keys;
  const auto [run_keys, totals] = detail::fold_runs(
      at.name, at.read(keys, count), at.read_shifted(keys, count, 1), at.read(values, count),
      detail::trace_as<bool, Key, Key>(at.name, at.where, same),
      detail::trace_as<T, T, T>(at.name, at.where, combine), keys_out.starts_vector(),
      values_out.starts_vector(),
      std::min(detail::capacity_of(keys_out), detail::capacity_of(values_out)));
  return at.write_both<Key, T>(keys_out, run_keys, values_out, totals);
}

template <detail::device_iterator It, detail::device_function Predicate>
std::ptrdiff_t count_if(It first, It last, const Predicate& holds) {
  const array flags = detail::call_site("count_if", first).test(first, last, holds);
  return count_nonzero(flags).item<std::ptrdiff_t>();
}

template <detail::device_iterator It, class T = detail::value_t<It>>
std::ptrdiff_t count(It first, It last, const T& value) {
  const auto is_wanted = detail::equal_to_value<detail::value_t<It>>(value);
  const array flags = detail::call_site("count", first).test(first, last, is_wanted);
  return count_nonzero(flags).item<std::ptrdiff_t>();
}

/// The first smallest element, or `last` if there is none. With `<` or `>` as the order, a NaN is
/// both smallest and largest.
template <detail::device_iterator It, detail::device_function Less = std::less<>>
It min_element(It first, It last, const Less& less = {}) {
  using enum detail::end_of_order;
  return first + detail::extremes_in("min_element", first, last, less, {least}).front();
}

/// The first largest element.
template <detail::device_iterator It, detail::device_function Less = std::less<>>
It max_element(It first, It last, const Less& less = {}) {
  using enum detail::end_of_order;
  return first + detail::extremes_in("max_element", first, last, less, {greatest}).front();
}

/// `min_element` and `max_element`. Unlike the standard library's, it gives the first largest.
template <detail::device_iterator It, detail::device_function Less = std::less<>>
std::pair<It, It> minmax_element(It first, It last, const Less& less = {}) {
  using enum detail::end_of_order;
  const auto found = detail::extremes_in("minmax_element", first, last, less, {least, greatest});
  return {first + found.front(), first + found.back()};
}

template <detail::device_iterator It, detail::device_function Predicate>
bool all_of(It first, It last, const Predicate& holds) {
  const array flags = detail::call_site("all_of", first).test(first, last, holds);
  return all(flags).item<bool>();
}

template <detail::device_iterator It, detail::device_function Predicate>
bool any_of(It first, It last, const Predicate& holds) {
  const array flags = detail::call_site("any_of", first).test(first, last, holds);
  return any(flags).item<bool>();
}

template <detail::device_iterator It, detail::device_function Predicate>
bool none_of(It first, It last, const Predicate& holds) {
  const array flags = detail::call_site("none_of", first).test(first, last, holds);
  return !any(flags).item<bool>();
}

using core::equal;

template <detail::device_iterator It, detail::device_iterator Other,
          detail::device_function Same = std::equal_to<>>
bool equal(It first, It last, Other other, const Same& same = {}) {
  const detail::call_site at("equal", first, other);
  const detail::columns flags = at.map<bool, detail::argument_t<It>, detail::argument_t<Other>>(
      same, detail::joined(at.read(first, last), at.read(other, last - first)));
  return all(flags.front()).item<bool>();
}

}  // namespace fusile
