#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include <fusile/iterators/generated.hpp>

// Algorithms that make elements. All are lazy but `generate`.
namespace fusile::detail {

void count_host_fallback();

/// `value` as the element that `Out` will hold, so that a device never sees a wider type.
template <class Out, class T>
auto as_written(const T& value) {
  const auto given = as_element<value_t<Out>>(value);
  return detail::convert<written_t<Out, host_t<decltype(given)>>>(given);
}

template <class Out, class T>
Out fill_range(const char* call, const Out& out, std::int64_t count, const T& value,
               const std::optional<array>& mask = {}) {
  const call_site at(call, out);
  auto written = as_written<Out>(value);
  return at.write<decltype(written)>(out, at.repeat(to_scalars(written), count), mask);
}

template <class Out, class Generator>
Out generate_range(const char* call, const Out& out, std::int64_t count, Generator& next) {
  using T = decltype(as_written<Out>(next()));
  const call_site at(call, out);
  std::vector<T> values(static_cast<std::size_t>(at.first(count).count));
  for (auto&& value : values) value = as_written<Out>(next());
  count_host_fallback();
  return at.write<T>(out, to_device<T>(call, values.begin(), values.end(), at.where));
}

template <class Index, class Out, class F>
Out tabulate_range(const char* call, const Out& out, std::int64_t count, const F& f) {
  using T = traced_result_t<F, Index>;
  const call_site at(call, out);
  return at.write<T>(out, at.map<T, Index>(f, at.read(counting_iterator<Index>(), count)));
}

template <class Generator>
struct ignoring_position {
  auto operator()(std::int64_t /*position*/) { return next(); }

  Generator next;
};

/// For Thrust's form, which promises no order.
template <class Out, class Generator>
Out generate_range(const char* call, const Out& out, std::int64_t count, lifted<Generator>& next) {
  return tabulate_range<std::int64_t>(call, out, count,
                                      lifted<ignoring_position<Generator>>{{next.f}});
}

template <class Out, arithmetic Start, arithmetic Step>
Out sequence_range(const char* call, const Out& out, std::int64_t count, Start start, Step step) {
  using T = std::common_type_t<Start, Step>;
  const auto nth = [=](auto i) { return core::cast<T>(start + step * core::cast<T>(i)); };
  return tabulate_range<std::int64_t>(call, out, count, nth);
}

}  // namespace fusile::detail

namespace fusile {

template <detail::device_iterator Out, class T = detail::value_t<Out>>
void fill(Out first, Out last, const T& value) {
  detail::fill_range("fill", first, last - first, value);
}

template <detail::device_iterator Out, class T = detail::value_t<Out>>
Out fill_n(Out first, detail::integer count, const T& value) {
  return detail::fill_range("fill_n", first, count.value, value);
}

/// The same as `fill`, since elements have no constructors.
template <detail::device_iterator Out, class T = detail::value_t<Out>>
void uninitialized_fill(Out first, Out last, const T& value) {
  detail::fill_range("uninitialized_fill", first, last - first, value);
}

template <detail::device_iterator Out, class T = detail::value_t<Out>>
Out uninitialized_fill_n(Out first, detail::integer count, const T& value) {
  return detail::fill_range("uninitialized_fill_n", first, count.value, value);
}

/// Calls `next()` on the host, once for each element and in order, and copies the results to the
/// device. Counts in `host_fallbacks`.
template <detail::device_iterator Out, class Generator>
void generate(Out first, Out last, Generator next) {
  detail::generate_range("generate", first, last - first, next);
}

template <detail::device_iterator Out, class Generator>
Out generate_n(Out first, detail::integer count, Generator next) {
  return detail::generate_range("generate_n", first, count.value, next);
}

/// Element `i` becomes `start + step * i`, computed in the common type of `start` and `step`.
template <detail::device_iterator Out, arithmetic Start = detail::written_t<Out, std::int64_t>,
          arithmetic Step = Start>
void sequence(Out first, Out last, Start start = 0, Step step = 1) {
  detail::sequence_range("sequence", first, last - first, start, step);
}

template <detail::device_iterator Out, arithmetic Start = detail::written_t<Out, std::int64_t>,
          arithmetic Step = Start>
Out sequence_n(Out first, detail::integer count, Start start = 0, Step step = 1) {
  return detail::sequence_range("sequence_n", first, count.value, start, step);
}

/// Element `i` becomes `f(i)`, where `i` is a `std::int64_t`.
template <detail::device_iterator Out, detail::device_function F>
void tabulate(Out first, Out last, const F& f) {
  detail::tabulate_range<std::int64_t>("tabulate", first, last - first, f);
}

template <detail::device_iterator Out, detail::device_function F>
Out tabulate_n(Out first, detail::integer count, const F& f) {
  return detail::tabulate_range<std::int64_t>("tabulate_n", first, count.value, f);
}

}  // namespace fusile
