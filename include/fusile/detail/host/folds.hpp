#pragma once

#include <concepts>
#include <optional>
#include <type_traits>

#include <fusile/detail/host/basics.hpp>

// The reduce, scan and search families.
namespace fusile::detail::host {

template <class In>
inline constexpr auto as_value = [](const value_of<In>& x) { return x; };

/// `total` combined with the next `count` results of `next()`, in order.
template <class Next, class T, class Op>
T fold(std::ptrdiff_t count, Next& next, T total, Op& op) {
  if constexpr (std::floating_point<T> &&
                (std::same_as<Op, std::plus<>> || std::same_as<Op, std::plus<T>>)) {
    // In a tree, as on a device: a running float stops growing after 2^24 equal terms.
    if (count > 1024) {
      total = host::fold(count / 2, next, total, op);
      return total + host::fold(count - count / 2, next, T{}, op);
    }
  }
  for (; count > 0; --count) total = op(total, next());
  return total;
}

template <class In, class F, class T, class Op>
T transform_reduce(In first, In last, F f, T initial, Op op) {
  auto next = [&, at = first]() mutable { return f(*at++); };
  return host::fold(std::distance(first, last), next, std::move(initial), op);
}

template <class In, class T = value_of<In>, class Op = std::plus<T>>
T reduce(In first, In last, T initial = {}, Op op = {}) {
  return host::transform_reduce(first, last, as_value<In>, std::move(initial), std::move(op));
}

template <class In, class In2, class T, class Sum = std::plus<T>,
          class Product = std::multiplies<T>>
T inner_product(In first, In last, In2 second, T initial, Sum sum = {}, Product product = {}) {
  const auto with_second = [&](auto&& x) { return product(x, *second++); };
  return host::transform_reduce(first, last, with_second, std::move(initial), std::move(sum));
}

template <class In, class Compare = std::less<>>
std::pair<In, In> minmax_element(In first, In last, Compare less = {}) {
  // The standard's gives the last of the greatest, not the first.
  return {std::min_element(first, last, less), std::max_element(first, last, less)};
}

using std::all_of;
using std::any_of;
using std::count;
using std::count_if;
using std::equal;
using std::equal_range;
using std::find;
using std::find_if;
using std::find_if_not;
using std::is_partitioned;
using std::is_sorted;
using std::is_sorted_until;
using std::max_element;
using std::min_element;
using std::mismatch;
using std::none_of;
using std::partition_point;

/// Writes `search(needle)` for each needle.
template <class Needle, class Out, class Search>
Out search_each(Needle needle, Needle last, Out out, const Search& search) {
  for (; needle != last; ++needle) host::emit(out, search(value_of<Needle>(*needle)));
  return out;
}

using std::binary_search;
using std::lower_bound;
using std::upper_bound;

template <class In, class Needle, class Out, class Compare = std::less<>>
Out lower_bound(In first, In last, Needle needle, Needle end, Out out, Compare less = {}) {
  return host::search_each(needle, end, out, [&](const auto& x) {
    return std::distance(first, std::lower_bound(first, last, x, less));
  });
}

template <class In, class Needle, class Out, class Compare = std::less<>>
Out upper_bound(In first, In last, Needle needle, Needle end, Out out, Compare less = {}) {
  return host::search_each(needle, end, out, [&](const auto& x) {
    return std::distance(first, std::upper_bound(first, last, x, less));
  });
}

template <class In, class Needle, class Out, class Compare = std::less<>>
Out binary_search(In first, In last, Needle needle, Needle end, Out out, Compare less = {}) {
  return host::search_each(needle, end, out,
                           [&](const auto& x) { return std::binary_search(first, last, x, less); });
}

/// Calls `visit(key, value, starts_a_run)` on copies, so that it may overwrite both inputs.
template <class Key, class In, class Equal, class Visit>
void for_each_keyed(Key key, Key last, In in, Equal& equal, const Visit& visit) {
  std::optional<value_of<Key>> previous;
  for (; key != last; ++key, ++in) {
    value_of<Key> current = *key;
    const bool starts = !previous || !equal(*previous, current);
    previous = std::move(current);
    visit(*previous, value_of<In>(*in), starts);
  }
}

template <class Key, class In, class KeyOut, class Out, class Equal = std::equal_to<>,
          class Op = std::plus<>>
std::pair<KeyOut, Out> reduce_by_key(Key key, Key last, In in, KeyOut key_out, Out out,
                                     Equal equal = {}, Op op = {}) {
  std::optional<value_of<In>> total;
  host::for_each_keyed(key, last, in, equal, [&](const auto& name, auto x, bool starts) {
    if (starts && total) host::emit(out, *total);
    if (starts) host::emit(key_out, name);
    total = starts ? x : value_of<In>(op(*total, x));
  });
  if (total) host::emit(out, *total);
  return {key_out, out};
}

template <class Key, class In, class Out, class Equal = std::equal_to<>, class Op = std::plus<>>
Out inclusive_scan_by_key(Key key, Key last, In in, Out out, Equal equal = {}, Op op = {}) {
  std::optional<value_of<In>> total;
  host::for_each_keyed(key, last, in, equal, [&](const auto& /*name*/, auto x, bool starts) {
    total = starts ? x : value_of<In>(op(*total, x));
    host::emit(out, *total);
  });
  return out;
}

template <class Key, class In, class Out, class T = value_of<In>, class Equal = std::equal_to<>,
          class Op = std::plus<T>>
Out exclusive_scan_by_key(Key key, Key last, In in, Out out, T initial = {}, Equal equal = {},
                          Op op = {}) {
  T total = initial;
  host::for_each_keyed(key, last, in, equal, [&](const auto& /*name*/, auto x, bool starts) {
    if (starts) total = initial;
    host::emit(out, total);
    total = op(total, x);
  });
  return out;
}

/// Writes `total`, and then each later one, which takes in `f` of one more element.
template <class In, class Out, class F, class T, class Op>
Out scan_on(In first, In last, Out out, F& f, T total, Op& op) {
  for (host::emit(out, total); first != last; ++first) {
    total = op(total, f(*first));
    host::emit(out, total);
  }
  return out;
}

template <class In, class Out, class F, class T, class Op>
Out transform_inclusive_scan(In first, In last, Out out, F f, T initial, Op op) {
  if (first == last) return out;
  auto total = op(initial, f(*first));
  return host::scan_on(++first, last, out, f, std::move(total), op);
}

template <class In, class Out, class F, class Op>
Out transform_inclusive_scan(In first, In last, Out out, F f, Op op) {
  if (first == last) return out;
  auto total = f(*first);
  return host::scan_on(++first, last, out, f, std::move(total), op);
}

template <class In, class Out, class F, class T, class Op>
Out transform_exclusive_scan(In first, In last, Out out, F f, T total, Op op) {
  for (; first != last; ++first) {
    auto x = f(*first);  // before the output, which may be the input, is written
    host::emit(out, total);
    total = op(total, x);
  }
  return out;
}

template <class In, class Out, class Op = std::plus<>>
Out inclusive_scan(In first, In last, Out out, Op op = {}) {
  return host::transform_inclusive_scan(first, last, out, as_value<In>, op);
}

template <class In, class Out, class T, class Op>
Out inclusive_scan(In first, In last, Out out, T initial, Op op) {
  return host::transform_inclusive_scan(first, last, out, as_value<In>, std::move(initial), op);
}

template <class In, class Out, class T = value_of<In>, class Op = std::plus<T>>
Out exclusive_scan(In first, In last, Out out, T initial = {}, Op op = {}) {
  return host::transform_exclusive_scan(first, last, out, as_value<In>, std::move(initial), op);
}

}  // namespace fusile::detail::host
