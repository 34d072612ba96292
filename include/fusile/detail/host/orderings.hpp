#pragma once

#include <type_traits>

#include <fusile/detail/host/basics.hpp>

// The sort and set families.
namespace fusile::detail::host {

/// The order of a sort that is given none: `<`, with NaN last.
struct ascending {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    if constexpr (std::is_floating_point_v<T>) {
      return a < b || (a == a && b != b);  // NOLINT(misc-redundant-expression)
    } else {
      return a < b;
    }
  }
};

/// Sorts by insertion, and moves the `values` with their keys. It serves a lifted functor, which
/// has neither a heap nor recursion. Where equal keys cannot be told apart, it takes Shell's long
/// steps first.
template <class Key, class Compare, class... Values>
void insertion_sort(Key keys, std::ptrdiff_t count, Compare& less, Values... values) {
  using T = value_of<Key>;
  constexpr bool may_be_unstable =
      sizeof...(Values) == 0 && std::is_arithmetic_v<T> &&
      (std::same_as<Compare, ascending> || std::same_as<Compare, std::greater<T>>);
  std::ptrdiff_t gap = 1;
  while (may_be_unstable && gap < count / 9) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (std::ptrdiff_t next = gap; next < count; ++next) {
      const auto insert = [&](T key, value_of<Values>... carried) {
        std::ptrdiff_t hole = next;
        for (; hole >= gap; hole -= gap) {
          T before = keys[hole - gap];
          if (!less(key, before)) break;
          keys[hole] = before;
          ((values[hole] = values[hole - gap]), ...);
        }
        keys[hole] = key;
        ((values[hole] = carried), ...);
      };
      insert(keys[next], values[next]...);
    }
  }
}

/// Whether a functor's own sort of these can be lifted.
template <class... Its>
concept sorts_in_functor =
    lifts && ((std::contiguous_iterator<Its> && element<value_of<Its>>) && ...);

template <class It, class Compare = ascending>
void stable_sort(It first, It last, Compare less = {}) {
  if constexpr (sorts_in_functor<It>) {
    if (is_lifted()) return host::insertion_sort(first, last - first, less);
  }
  auto values = host::values_in(first, last);
  std::stable_sort(values.begin(), values.end(), less);
  std::move(values.begin(), values.end(), first);
}

/// Each key with its value.
template <class Key, class In>
auto records_in(Key key, Key last, In in) {
  std::vector<std::pair<value_of<Key>, value_of<In>>> records;
  for (; key != last; ++key, ++in) records.emplace_back(*key, *in);
  return records;
}

/// An output iterator that sends the key and the value of a record each to its own output.
template <class KeyOut, class Out>
struct record_output {
  using iterator_category = std::output_iterator_tag;
  using value_type = void;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = void;

  template <class Key, class Value>
  record_output& operator=(const std::pair<Key, Value>& record) {
    host::emit(ends->first, record.first);
    host::emit(ends->second, record.second);
    return *this;
  }
  record_output& operator*() { return *this; }
  record_output& operator++() { return *this; }
  record_output operator++(int) { return *this; }

  std::pair<KeyOut, Out>* ends;
};

template <class Compare>
auto by_key(Compare& less) {
  return [&less](const auto& a, const auto& b) { return less(a.first, b.first); };
}

template <class Key, class It, class Compare = ascending>
void stable_sort_by_key(Key key, Key last, It values, Compare less = {}) {
  if constexpr (sorts_in_functor<Key, It>) {
    if (is_lifted()) return host::insertion_sort(key, last - key, less, values);
  }
  auto records = host::records_in(key, last, values);
  std::stable_sort(records.begin(), records.end(), host::by_key(less));
  std::pair ends(key, values);
  std::copy(records.begin(), records.end(), record_output<Key, It>{&ends});
}

using std::merge;
using std::set_difference;
using std::set_intersection;
using std::set_symmetric_difference;
using std::set_union;

/// The `_by_key` form of `combine`, a standard algorithm on two sorted ranges.
template <class Combine, class Key, class Key2, class In, class In2, class KeyOut, class Out,
          class Compare = std::less<>>
std::pair<KeyOut, Out> combine_by_key(const Combine& combine, Key key, Key last, Key2 key2,
                                      Key2 last2, In in, In2 in2, KeyOut key_out, Out out,
                                      Compare less = {}) {
  const auto a = host::records_in(key, last, in);
  const auto b = host::records_in(key2, last2, in2);
  std::pair ends(key_out, out);
  combine(a.begin(), a.end(), b.begin(), b.end(), record_output<KeyOut, Out>{&ends},
          host::by_key(less));
  return ends;
}

auto merge_by_key(auto... arguments) {
  return host::combine_by_key([](auto... all) { std::merge(all...); }, arguments...);
}

auto set_union_by_key(auto... arguments) {
  return host::combine_by_key([](auto... all) { std::set_union(all...); }, arguments...);
}

auto set_difference_by_key(auto... arguments) {
  return host::combine_by_key([](auto... all) { std::set_difference(all...); }, arguments...);
}

auto set_symmetric_difference_by_key(auto... arguments) {
  return host::combine_by_key([](auto... all) { std::set_symmetric_difference(all...); },
                              arguments...);
}

/// Only the first range has values.
template <class Key, class Key2, class In, class KeyOut, class Out, class Compare = std::less<>>
std::pair<KeyOut, Out> set_intersection_by_key(Key key, Key last, Key2 key2, Key2 last2, In in,
                                               KeyOut key_out, Out out, Compare less = {}) {
  const std::vector<value_of<In>> unused(std::distance(key2, last2));
  return host::combine_by_key([](auto... all) { std::set_intersection(all...); }, key, last, key2,
                              last2, in, unused.begin(), key_out, out, less);
}

}  // namespace fusile::detail::host
