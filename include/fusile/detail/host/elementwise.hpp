#pragma once

#include <memory>
#include <type_traits>

#include <fusile/detail/host/basics.hpp>

// The fill, map and move families.
namespace fusile::detail::host {

template <class Out, class Size, class Generator>
Out generate_n(Out out, Size count, Generator next) {
  for (auto left = static_cast<std::ptrdiff_t>(count); left > 0; --left) host::emit(out, next());
  return out;
}

template <class It, class Generator>
void generate(It first, It last, Generator next) {
  host::generate_n(first, std::distance(first, last), std::move(next));
}

template <class Out, class Size, class T>
Out fill_n(Out out, Size count, const T& value) {
  return host::generate_n(out, count, [&]() -> const T& { return value; });
}

template <class It, class T>
void fill(It first, It last, const T& value) {
  host::fill_n(first, std::distance(first, last), value);
}

template <class Out, class Size, class F>
Out tabulate_n(Out out, Size count, F f) {
  std::ptrdiff_t index = 0;
  return host::generate_n(out, count, [&] { return f(index++); });
}

template <class It, class F>
void tabulate(It first, It last, F f) {
  host::tabulate_n(first, std::distance(first, last), std::move(f));
}

template <class It, class T = value_of<It>, class Step = T>
void sequence(It first, It last, T start = T(0), Step step = Step(1)) {
  if constexpr (std::is_arithmetic_v<T> && std::is_arithmetic_v<Step>) {
    using common = std::common_type_t<T, Step>;
    host::tabulate(first, last,
                   [&](auto i) -> common { return start + step * static_cast<common>(i); });
  } else if constexpr (requires { start + step* std::size_t(); }) {
    host::tabulate(first, last, [&](std::size_t i) -> T { return start + step * i; });
  } else {
    host::tabulate(first, last, [&](auto i) -> T { return start + step * static_cast<Step>(i); });
  }
}

template <class In, class Out, class F>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a function may change itself.
Out transform(In first, In last, Out out, F f) {
  for (; first != last; ++first) {
    auto&& x = *first;
    host::emit(out, f(x));
  }
  return out;
}

template <class In, class In2, class Out, class F>
Out transform(In first, In last, In2 second, Out out, F f) {
  for (; first != last; ++first, ++second) {
    auto&& x = *first;
    auto&& y = *second;
    host::emit(out, f(x, y));
  }
  return out;
}

template <class In, class In2, class Stencil, class Out, class F, class Predicate>
Out transform_if(In first, In last, In2 second, Stencil stencil, Out out, F f, Predicate test) {
  for (; first != last; ++first, ++second, ++stencil, ++out) {
    if (test(*stencil)) *out = f(*first, *second);
  }
  return out;
}

template <class In, class Stencil, class Out, class F, class Predicate>
Out transform_if(In first, In last, Stencil stencil, Out out, F f, Predicate test) {
  const auto of_first = [&](auto&& x, auto&& /*same*/) { return f(x); };
  return host::transform_if(first, last, first, stencil, out, of_first, std::move(test));
}

template <class In, class Out, class F, class Predicate>
Out transform_if(In first, In last, Out out, F f, Predicate test) {
  return host::transform_if(first, last, first, out, std::move(f), std::move(test));
}

template <class It, class F>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a function may change itself.
It for_each(It first, It last, F f) {
  for (; first != last; ++first) {
    auto&& x = *first;
    f(x);
  }
  return first;
}

template <class It, class Size, class F>
It for_each_n(It first, Size count, F f) {
  return host::for_each(first, host::after(first, count), std::move(f));
}

template <class In, class Out, class Op = std::minus<value_of<In>>>
Out adjacent_difference(In first, In last, Out out, Op op = {}) {
  if (first == last) return out;
  value_of<In> previous = *first;
  host::emit(out, previous);
  while (++first != last) {
    value_of<In> current = *first;
    host::emit(out, op(current, previous));
    previous = std::move(current);
  }
  return out;
}

template <class In, class Stencil, class Out, class Predicate, class T>
Out replace_copy_if(In first, In last, Stencil stencil, Out out, Predicate test, const T& value) {
  for (; first != last; ++first, ++stencil) {
    test(*stencil) ? host::emit(out, value) : host::emit(out, *first);
  }
  return out;
}

template <class In, class Out, class Predicate, class T>
Out replace_copy_if(In first, In last, Out out, Predicate test, const T& value) {
  return host::replace_copy_if(first, last, first, out, std::move(test), value);
}

template <class In, class Out, class Old, class T>
Out replace_copy(In first, In last, Out out, Old old, const T& value) {
  return host::replace_copy_if(first, last, out, [&](const auto& x) { return x == old; }, value);
}

template <class It, class Stencil, class Predicate, class T>
void replace_if(It first, It last, Stencil stencil, Predicate test, const T& value) {
  host::replace_copy_if(first, last, stencil, first, std::move(test), value);
}

template <class It, class Predicate, class T>
void replace_if(It first, It last, Predicate test, const T& value) {
  host::replace_if(first, last, first, std::move(test), value);
}

template <class It, class Old, class T>
void replace(It first, It last, const Old& old, const T& value) {
  host::replace_copy(first, last, first, old, value);
}

template <class In, class Out>
Out copy(In first, In last, Out out) {
  if constexpr (lifts && std::is_pointer_v<In> && std::is_pointer_v<Out>) {
    // The standard's would call memmove, which cannot be lifted for a length that varies.
    if (is_lifted()) return std::transform(first, last, out, std::identity());
  }
  return std::copy(first, last, out);
}

template <class In, class Size, class Out>
Out copy_n(In first, Size count, Out out) {
  if constexpr (std::is_pointer_v<In>) {
    return host::copy(first, first + std::max<std::ptrdiff_t>(count, 0), out);
  } else {
    return std::copy_n(first, count, out);
  }
}

using std::uninitialized_copy;
using std::uninitialized_copy_n;
using std::uninitialized_fill;
using std::uninitialized_fill_n;

template <class It, class It2>
It2 swap_ranges(It first, It last, It2 second) {
  for (; first != last; ++first, ++second) {
    value_of<It> held = *first;
    *first = *second;
    *second = std::move(held);
  }
  return second;
}

template <class Map, class Stencil, class In, class Out, class Predicate = is_true>
Out gather_if(Map map, Map last, Stencil stencil, In in, Out out, Predicate test = {}) {
  const auto look_up = [&](const auto& index) -> value_of<In> { return in[index]; };
  return host::transform_if(map, last, stencil, out, look_up, std::move(test));
}

template <class Map, class In, class Out>
Out gather(Map map, Map last, In in, Out out) {
  return host::gather_if(map, last, map, in, out, [](const auto& /*index*/) { return true; });
}

template <class In, class Map, class Stencil, class Out, class Predicate = is_true>
void scatter_if(In first, In last, Map map, Stencil stencil, Out out, Predicate test = {}) {
  for (; first != last; ++first, ++map, ++stencil) {
    if (test(*stencil)) out[*map] = *first;
  }
}

template <class In, class Map, class Out>
void scatter(In first, In last, Map map, Out out) {
  host::scatter_if(first, last, map, map, out, [](const auto& /*index*/) { return true; });
}

template <class In, class Out>
Out reverse_copy(In first, In last, Out out) {
  const auto values = host::values_in(first, last);
  return std::copy(values.rbegin(), values.rend(), out);
}

template <class It>
void reverse(It first, It last) {
  host::reverse_copy(first, last, first);
}

}  // namespace fusile::detail::host
