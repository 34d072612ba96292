#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include <fusile/detail/lifting.hpp>

// Every algorithm on host iterators, with the arguments and results of its device form. A zip gives
// tuples of references, which the standard library cannot swap, so whatever reorders works on
// values.
namespace fusile::detail::host {

template <class It>
using value_of = typename std::iterator_traits<It>::value_type;

template <class It>
std::vector<value_of<It>> values_in(It first, It last) {
  std::vector<value_of<It>> values;
  for (; first != last; ++first) values.push_back(*first);
  return values;
}

/// `std::next`, for iterators that may be for output only.
template <class It>
It after(It first, std::ptrdiff_t count) {
  if constexpr (requires { first + count; }) {
    return first + count;
  } else {
    for (; count > 0; --count) ++first;
    return first;
  }
}

/// Assigns through an output iterator, and advances it.
template <class Out, class T>
void emit(Out& out, T&& value) {
  *out = std::forward<T>(value);
  ++out;
}

/// The predicate of an `_if` algorithm that is given only a stencil.
struct is_true {
  bool operator()(const auto& flag) const { return static_cast<bool>(flag); }
};

/// The opposite of a predicate, which may be one that is not const.
template <class Predicate>
auto negated(Predicate& test) {
  return [&test](auto&& x) { return !test(x); };
}

}  // namespace fusile::detail::host
