#pragma once

#include <fusile/detail/comparing.hpp>
#include <fusile/detail/totals.hpp>

namespace fusile::detail {

/// Which elements of two sorted ranges are kept.
enum class merge_rule : std::uint8_t { all, either, both, first_only, one_only };

/// An order, traced for a key of the first range before one of the second, and the other way round.
struct merge_order {
  function_ptr forwards;
  function_ptr backwards;
};

/// Merges two tables whose first columns are sorted keys, into one with columns of these `types`.
columns merged(const char* call, merge_rule rule, const columns& first, const columns& second,
               const merge_order& less, const dtypes& types);

template <class T>
inline constexpr bool is_pair = false;

template <class First, class Second>
inline constexpr bool is_pair<std::pair<First, Second>> = true;

/// The type in which a key of `It` is compared with one of `Other`: its own, but that pairs compare
/// only if they are of one type.
template <class It, class Other>
using compared_t = std::conditional_t<is_pair<value_t<It>>,
                                      common_element_t<value_t<It>, value_t<Other>>, value_t<It>>;

/// The type that elements of either range convert to, straight from their own.
template <class Out, class A, class B>
using merged_t = written_t<Out, common_element_t<value_t<A>, value_t<B>>>;

template <element A, element B, class Less>
merge_order trace_order(const call_site& at, const Less& less) {
  const function_ptr forwards = trace_relation<A, B>(at, less);
  return {forwards, std::same_as<A, B> ? forwards : trace_relation<B, A>(at, less)};
}

template <class A, class B, class Out, class Less>
Out merge_ranges(const char* call, merge_rule rule, const A& first, const A& last, const B& other,
                 const B& other_last, const Out& out, const Less& less) {
  using key_a = compared_t<A, B>;
  using key_b = compared_t<B, A>;
  using T = merged_t<Out, A, B>;
  static_assert(leaf_count<T>() == leaf_count<key_a>(),
                "these elements do not convert to the output's: they are not tuples of one length");
  const call_site at(call, first, other, out);
  return at.write<T>(
      out, merged(call, rule, at.read_as<key_a>(first, last), at.read_as<key_b>(other, other_last),
                  trace_order<key_a, key_b>(at, less), leaf_types<T>()));
}

template <class A, class B, class ValuesA, class ValuesB, class KeysOut, class Out, class Less>
std::pair<KeysOut, Out> merge_keyed(const char* call, merge_rule rule, const A& first,
                                    const A& last, const B& other, const B& other_last,
                                    const ValuesA& values, const ValuesB& other_values,
                                    const KeysOut& keys_out, const Out& out, const Less& less) {
  using key_a = compared_t<A, B>;
  using key_b = compared_t<B, A>;
  using key = merged_t<KeysOut, A, B>;
  using T = merged_t<Out, ValuesA, ValuesB>;
  static_assert(
      leaf_count<key>() == leaf_count<key_a>() && leaf_count<T>() == leaf_count<value_t<ValuesA>>(),
      "these elements do not convert to the output's: they are not tuples of one length");
  const call_site at(call, first, other, values, other_values, keys_out, out);
  const columns table = joined(at.read_as<key_a>(first, last), at.read(values, last - first));
  columns other_table = at.read_as<key_b>(other, other_last);
  // An intersection has no values for its second range.
  if (rule != merge_rule::both) {
    other_table = joined(other_table, at.read(other_values, other_last - other));
  }
  return write_keyed<key, T>(
      at, keys_out, out,
      merged(call, rule, table, other_table, trace_order<key_a, key_b>(at, less),
             leaf_types<std::pair<key, T>>()));
}

}  // namespace fusile::detail

// Algorithms on two ranges that are sorted by `less`. They write a sorted range, and return its
// end. The `_by_key` forms work on the keys, each of which takes its value along.
//
// In the set operations, the n-th of equal elements in one range pairs with the n-th in the other.
// They wait, and an output needs room only for what they keep.
namespace fusile {

#define FUSILE_MERGE(name, rule)                                                                 \
  template <detail::device_iterator A, detail::device_iterator B, detail::device_iterator Out,   \
            detail::device_function Less = std::less<>>                                          \
  Out name(A first, A last, B other, B other_last, Out out, const Less& less = {}) {             \
    return detail::merge_ranges(#name, detail::merge_rule::rule, first, last, other, other_last, \
                                out, less);                                                      \
  }

#define FUSILE_MERGE_BY_KEY(name, rule)                                                            \
  template <detail::device_iterator A, detail::device_iterator B, detail::device_iterator ValuesA, \
            detail::device_iterator ValuesB, detail::device_iterator KeysOut,                      \
            detail::device_iterator Out, detail::device_function Less = std::less<>>               \
  std::pair<KeysOut, Out> name(A first, A last, B other, B other_last, ValuesA values,             \
                               ValuesB other_values, KeysOut keys_out, Out out,                    \
                               const Less& less = {}) {                                            \
    return detail::merge_keyed(#name, detail::merge_rule::rule, first, last, other, other_last,    \
                               values, other_values, keys_out, out, less);                         \
  }

/// All elements of both; of equal ones, those of the first range come first. Lazy.
FUSILE_MERGE(merge, all)
FUSILE_MERGE_BY_KEY(merge_by_key, all)

/// The first range's elements, and the second's that have no partner.
FUSILE_MERGE(set_union, either)
FUSILE_MERGE_BY_KEY(set_union_by_key, either)

/// The first range's elements that have no partner.
FUSILE_MERGE(set_difference, first_only)
FUSILE_MERGE_BY_KEY(set_difference_by_key, first_only)

/// The elements of both that have no partner.
FUSILE_MERGE(set_symmetric_difference, one_only)
FUSILE_MERGE_BY_KEY(set_symmetric_difference_by_key, one_only)

/// The first range's elements that have a partner.
FUSILE_MERGE(set_intersection, both)

#undef FUSILE_MERGE
#undef FUSILE_MERGE_BY_KEY

template <detail::device_iterator A, detail::device_iterator B, detail::device_iterator Values,
          detail::device_iterator KeysOut, detail::device_iterator Out,
          detail::device_function Less = std::less<>>
std::pair<KeysOut, Out> set_intersection_by_key(A first, A last, B other, B other_last,
                                                Values values, KeysOut keys_out, Out out,
                                                const Less& less = {}) {
  return detail::merge_keyed("set_intersection_by_key", detail::merge_rule::both, first, last,
                             other, other_last, values, values, keys_out, out, less);
}

}  // namespace fusile
