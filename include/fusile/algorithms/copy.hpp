#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <vector>

#include <fusile/iterators/rearranged.hpp>

namespace fusile::random {
class philox;
class mtgp32;
}  // namespace fusile::random

// Algorithms that move elements. Inputs are read before outputs are written, so they may overlap.
namespace fusile::detail {

template <class Out>
Out copy_to_host(const auto& values, Out out) {
  for (const auto& value : values) *out++ = value;
  return out;
}

template <class In, class Out>
Out copy_range(const char* call, In first, const In& last, Out out) {
  using T = typename std::iterator_traits<In>::value_type;
  if constexpr (device_iterator<In> && device_iterator<Out>) {
    const call_site at(call, first, out);
    return at.write<T>(out, at.read(first, last));
  } else if constexpr (device_iterator<Out>) {
    using sent = written_t<Out, T>;
    const call_site at(call, out);
    return at.write<sent>(out, to_device<sent>(call, first, last, at.where));
  } else if constexpr (!device_iterator<In>) {
    for (; first != last; ++first) *out++ = *first;
    return out;
  } else if constexpr (number<T> && requires {
                         requires std::contiguous_iterator<Out>;
                         requires arithmetic<std::iter_value_t<Out>>;
                       }) {
    const array values = call_site(call, first).read(first, last).front();
    using To = std::iter_value_t<Out>;
    if constexpr (dtype_of<To> == dtype_of<T>) {
      const std::span destination(out, static_cast<std::size_t>(values.size()));
      values.copy_to(std::as_writable_bytes(destination), dtype_of<T>);
      return out + values.size();
    } else {
      for (const T value : values.to_vector<T>()) *out++ = core::cast<To>(value);
      return out;
    }
  } else {
    return detail::copy_to_host(to_host<T>(call_site(call, first).read(first, last)), out);
  }
}

template <class In, class Out>
Out copy_count(const char* call, In first, std::int64_t count, Out out) {
  using traits = std::iterator_traits<In>;
  if constexpr (std::derived_from<typename traits::iterator_category,
                                  std::random_access_iterator_tag>) {
    return detail::copy_range(call, first, first + (count > 0 ? count : 0), out);
  } else {
    std::vector<typename traits::value_type> values;
    // A stream is not moved past the last element that is wanted.
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): the count may be negative.
    for (std::int64_t i = 0; i < count; ++i) values.push_back(i == 0 ? *first : *++first);
    return detail::copy_range(call, values.begin(), values.end(), out);
  }
}

template <class Map, class In, class Out>
Out gather_range(const call_site& at, const Map& map, std::int64_t count, const In& source,
                 const Out& out, const std::optional<array>& mask) {
  selection part = at.first(count);
  part.mask = mask;
  part.checks_at_once = true;
  return at.write<value_t<In>>(out, permutation_iterator(source, map).read(part), mask);
}

/// The elements in a random order.
columns shuffled(const char* call, const columns& values, random::philox& generator);
columns shuffled(const char* call, const columns& values, random::mtgp32& generator);
columns shuffled(const char* call, const columns& values, std::uint64_t seed);

template <class In, class Out, class Generator>
void shuffle_range(const char* call, const In& first, const In& last, const Out& out,
                   Generator& generator) {
  const call_site at(call, first, out);
  const columns values = at.read(first, last);
  if constexpr (std::same_as<Generator, random::philox> ||
                std::same_as<Generator, random::mtgp32>) {
    Generator ahead = generator;  // a short output must not advance it
    at.write<value_t<In>>(out, shuffled(call, values, ahead));
    generator = std::move(ahead);
  } else {
    const auto high = static_cast<std::uint64_t>(generator()) << 32U;
    at.write<value_t<In>>(out, shuffled(call, values, high ^ generator()));
  }
}

}  // namespace fusile::detail

namespace fusile {

/// Either side may be on the host. Then this waits, and otherwise it is lazy.
template <class In, class Out>
Out copy(In first, In last, Out out) {
  return detail::copy_range("copy", first, last, out);
}

template <class In, class Out>
Out copy_n(In first, detail::integer count, Out out) {
  return detail::copy_count("copy_n", first, count.value, out);
}

/// The same as `copy`, since elements have no constructors.
template <class In, detail::device_iterator Out>
Out uninitialized_copy(In first, In last, Out out) {
  return detail::copy_range("uninitialized_copy", first, last, out);
}

template <class In, detail::device_iterator Out>
Out uninitialized_copy_n(In first, detail::integer count, Out out) {
  return detail::copy_count("uninitialized_copy_n", first, count.value, out);
}

template <detail::device_iterator It, detail::device_iterator Other>
Other swap_ranges(It first, It last, Other other) {
  const detail::call_site at("swap_ranges", first, other);
  return at
      .write_both<detail::value_t<Other>, detail::value_t<It>>(first, at.read(other, last - first),
                                                               other, at.read(first, last))
      .second;
}

/// `out[i] = source[map[i]]`. Waits to check the indices.
template <detail::device_iterator Map, detail::device_iterator In, detail::device_iterator Out>
Out gather(Map map, Map map_end, In source, Out out) {
  const detail::call_site at("gather", map, source, out);
  return detail::gather_range(at, map, map_end - map, source, out, {});
}

/// Like `gather`, where `holds(stencil[i])`. The other indices may be anything.
template <detail::device_iterator Map, detail::device_iterator Stencil, detail::device_iterator In,
          detail::device_iterator Out, detail::device_function Predicate = std::identity>
Out gather_if(Map map, Map map_end, Stencil stencil, In source, Out out,
              const Predicate& holds = {}) {
  const detail::call_site at("gather_if", map, stencil, source, out);
  const auto count = map_end - map;
  return detail::gather_range(at, map, count, source, out, at.test(stencil, count, holds));
}

/// `out[map[i]] = first[i]`. Of elements with equal indices, the last wins. Waits to check them.
template <detail::device_iterator In, detail::device_iterator Map, detail::device_iterator Out>
void scatter(In first, In last, Map map, Out out) {
  const detail::call_site at("scatter", first, map, out);
  at.write<detail::value_t<In>>(permutation_iterator(out, map), at.read(first, last));
}

/// Like `scatter`, where `holds(stencil[i])`. The other indices may be anything.
template <detail::device_iterator In, detail::device_iterator Map, detail::device_iterator Stencil,
          detail::device_iterator Out, detail::device_function Predicate = std::identity>
void scatter_if(In first, In last, Map map, Stencil stencil, Out out, const Predicate& holds = {}) {
  const detail::call_site at("scatter_if", first, map, stencil, out);
  at.write<detail::value_t<In>>(permutation_iterator(out, map), at.read(first, last),
                                at.test(stencil, last - first, holds));
}

template <detail::device_iterator It>
void reverse(It first, It last) {
  const detail::call_site at("reverse", first);
  at.write<detail::value_t<It>>(first, at.read(reverse_iterator<It>(last), last - first));
}

template <detail::device_iterator In, detail::device_iterator Out>
Out reverse_copy(In first, In last, Out out) {
  const detail::call_site at("reverse_copy", first, out);
  return at.write<detail::value_t<In>>(out, at.read(reverse_iterator<In>(last), last - first));
}

/// Puts the range in a uniformly random order, which is the same on every device. `generator` is a
/// `random::philox` or `random::mtgp32`, or a standard engine, two of whose numbers seed a Philox.
template <detail::device_iterator It, class Generator>
void shuffle(It first, It last, Generator&& generator) {
  detail::shuffle_range("shuffle", first, last, first, generator);
}

template <detail::device_iterator In, detail::device_iterator Out, class Generator>
void shuffle_copy(In first, In last, Out out, Generator&& generator) {
  detail::shuffle_range("shuffle_copy", first, last, out, generator);
}

}  // namespace fusile
