// Thrust's algorithms in terms of the standard library's, for machines without Thrust's headers.

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

namespace standard {
namespace {

using std::copy, std::count, std::fill_n, std::find, std::mismatch, std::remove_copy, std::replace,
    std::transform;
using std::equal_to, std::less, std::plus;
using std::iter_value_t;

template <class T, bool Larger>
struct choosing {
  template <class A, class B>
  auto operator()(A a, B b) const {
    using type = std::conditional_t<std::is_void_v<T>, std::common_type_t<A, B>, T>;
    return Larger ? std::max<type>(a, b) : std::min<type>(a, b);
  }
};

template <class T = void>
using minimum = choosing<T, false>;

template <class T = void>
using maximum = choosing<T, true>;

namespace placeholders {
struct first_argument {
  auto operator+() const { return *this; }
  auto operator()(auto x) const { return +x; }
};
constexpr first_argument _1;  // NOLINT(bugprone-reserved-identifier): it is Thrust's.
}  // namespace placeholders

template <class T>
std::vector<T> mapped(auto first, auto last, auto f) {
  std::vector<T> values;
  std::transform(first, last, std::back_inserter(values), f);
  return values;
}

template <class T, class Op = plus<T>>
T reduce(auto first, auto last, T initial, Op op = {}) {
  return std::accumulate(first, last, initial, op);
}

template <class T>
T transform_reduce(auto first, auto last, auto f, T initial, auto op) {
  const auto terms = mapped<T>(first, last, f);
  return std::accumulate(terms.begin(), terms.end(), initial, op);
}

template <class T, class Add = plus<T>, class Multiply = std::multiplies<T>>
T inner_product(auto first, auto last, auto other, T initial, Add add = {}, Multiply times = {}) {
  return std::inner_product(first, last, other, initial, add,
                            [&](auto a, auto b) -> T { return times(a, b); });
}

auto inclusive_scan(auto first, auto last, auto out, auto op) {
  return std::partial_sum(first, last, out, op);
}

auto transform_inclusive_scan(auto first, auto last, auto out, auto f, auto initial, auto op) {
  return std::transform_inclusive_scan(first + 1, last, std::fill_n(out, 1, op(initial, f(*first))),
                                       op, f, op(initial, f(*first)));
}

auto inclusive_scan(auto first, auto last, auto out, auto initial, auto op) {
  return standard::transform_inclusive_scan(first, last, out, std::identity(), initial, op);
}

template <class T>
auto transform_exclusive_scan(auto first, auto last, auto out, auto f, T initial, auto op) {
  const auto terms = mapped<T>(first, last, f);
  return std::exclusive_scan(terms.begin(), terms.end(), out, initial, op);
}

template <class Op = plus<>>
auto exclusive_scan(auto first, auto last, auto out, auto initial, Op op = {}) {
  return standard::transform_exclusive_scan(first, last, out, std::identity(), initial, op);
}

/// Calls `visit(key, first, last)` with the values of each run of equal keys.
void for_each_run(auto key, auto last, auto values, auto visit) {
  while (key != last) {
    const auto length = std::find_if(key, last, [&](auto other) { return other != *key; }) - key;
    visit(*key, values, values + length);
    key += length;
    values += length;
  }
}

template <class Out, class Same = equal_to<>, class Op = plus<iter_value_t<Out>>>
auto reduce_by_key(auto keys, auto end, auto values, auto keys_out, Out out, Same /*equality*/ = {},
                   Op op = {}) {
  for_each_run(keys, end, values, [&](auto key, auto first, auto last) {
    *keys_out++ = key;
    *out++ = std::accumulate(first + 1, last, *first, op);
  });
  return std::pair(keys_out, out);
}

auto inclusive_scan_by_key(auto keys, auto end, auto values, auto out) {
  for_each_run(keys, end, values, [&](auto /*key*/, auto first, auto last) {
    out = std::partial_sum(first, last, out);
  });
  return out;
}

auto exclusive_scan_by_key(auto keys, auto end, auto values, auto out, auto initial,
                           auto /*equality*/, auto op) {
  for_each_run(keys, end, values, [&](auto /*key*/, auto first, auto last) {
    out = standard::exclusive_scan(first, last, out, initial, op);
  });
  return out;
}

template <class In>
auto adjacent_difference(In first, In last, auto out) {
  return std::adjacent_difference(first, last, out, std::minus<iter_value_t<In>>());
}

template <class T>
void sequence(auto first, auto last, T start, T step) {
  std::generate(first, last,
                [&, i = 0]() mutable -> T { return start + step * static_cast<T>(i++); });
}

template <class T>
auto replace_copy(auto first, auto last, auto out, T old, T value) {
  return std::transform(first, last, out, [&](auto x) { return x == old ? value : x; });
}

using std::lower_bound;

auto upper_bound(auto first, auto last, auto sought, auto end, auto out) {
  return std::transform(sought, end, out,
                        [&](auto x) { return std::upper_bound(first, last, x) - first; });
}

auto binary_search(auto first, auto last, auto sought, auto end, auto out, auto order) {
  return std::transform(sought, end, out,
                        [&](auto x) { return std::binary_search(first, last, x, order); });
}

template <class A>
auto merge(A first, A last, auto other, auto end, auto out) {
  return std::merge(first, last, other, end, out, less<iter_value_t<A>>());
}

template <class A>
auto set_intersection(A first, A last, auto other, auto end, auto out) {
  return std::set_intersection(first, last, other, end, out, less<iter_value_t<A>>());
}

using std::set_symmetric_difference, std::set_union;

/// `combine` of two ranges of keys, whose values have been converted for `out`.
template <class Out>
auto by_key(auto combine, auto first, auto last, auto other, auto end, auto values, auto others,
            Out keys_out, Out out, auto order) {
  using T = iter_value_t<Out>;
  const auto rows = [](auto key, auto keys_end, auto value) {
    using row = std::pair<iter_value_t<decltype(key)>, T>;
    return mapped<row>(key, keys_end, [&](auto k) { return row(k, *value++); });
  };
  const auto a = rows(first, last, values);
  const auto b = rows(other, end, others);
  std::vector<std::pair<T, T>> all;
  combine(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(all),
          [&](auto x, auto y) { return order(x.first, y.first); });
  for (const auto& row : all) std::tie(*keys_out++, *out++) = row;
  return std::pair(keys_out, out);
}

template <class A>
auto merge_by_key(A first, auto... rest) {
  return by_key([](auto... all) { std::merge(all...); }, first, rest..., less<iter_value_t<A>>());
}

auto set_union_by_key(auto... arguments) {
  return by_key([](auto... all) { std::set_union(all...); }, arguments...);
}

}  // namespace
}  // namespace standard

namespace thrust = standard;

#include "cases.hpp"

differential::outcomes differential::from_standard_library() { return run_all<std::vector>(); }
