#pragma once

#include <concepts>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <span>

#include <fusile/array.hpp>

namespace fusile::core {

/// A dtype, a device or both may end any call that creates an array.
template <class T>
concept creation_option = std::same_as<T, dtype> || std::same_as<T, device>;

}  // namespace fusile::core

namespace fusile::detail {

/// The options that ended a creating call.
struct placement {
  template <creation_option... Options>
  explicit placement(const Options&... options) {
    (take(options), ...);
  }

  void take(dtype option) { type = option; }
  void take(device option) { where = option; }

  device chosen_device() const { return where ? *where : default_device(); }

  std::optional<dtype> type;
  std::optional<device> where;
};

array upload(const char* call, std::span<const std::byte> bytes, const shape& lengths, dtype type,
             const placement& options);
/// `value` is a number, real or complex.
array fill(const char* call, const shape& lengths, const operand& value, const placement& options);
array arange(scalar start, scalar stop, scalar step, const placement& options);
array linspace(double start, double stop, std::int64_t count, const placement& options);
array eye(std::int64_t rows, std::int64_t columns, std::int64_t diagonal, const placement& options);

}  // namespace fusile::detail

namespace fusile::core {

/// A 1-d copy of any contiguous range of numbers. The range may be changed or freed on return.
template <class Range, creation_option... Options>
  requires array_element<std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>>
array asarray(const Range& values, const Options&... options) {
  const std::span elements(std::data(values), std::size(values));
  return detail::upload("asarray", std::as_bytes(elements), {elements.size()},
                        dtype_of<typename decltype(elements)::value_type>,
                        detail::placement(options...));
}

template <array_element T, creation_option... Options>
array asarray(std::initializer_list<T> values, const Options&... options) {
  return asarray(std::span(values), options...);
}

template <creation_option... Options>
array asarray(const std::vector<bool>& values, const Options&... options) {
  const std::vector<std::uint8_t> bytes(values.begin(), values.end());
  return detail::upload("asarray", std::as_bytes(std::span(bytes)), {bytes.size()}, boolean,
                        detail::placement(options...));
}

/// A 0-d array.
template <array_element T, creation_option... Options>
array asarray(T value, const Options&... options) {
  return detail::fill("asarray", {}, value, detail::placement(options...));
}

/// A copy of row-major elements of `type` in the host's byte order. A complex one is its real part
/// and then its imaginary part.
array from_bytes(std::span<const std::byte> bytes, const shape& lengths, dtype type,
                 const device& where = default_device());

/// `value` everywhere, in its own type by default. Takes no memory until evaluated.
template <creation_option... Options>
array full(const shape& lengths, scalar value, const Options&... options) {
  return detail::fill("full", lengths, value, detail::placement(options...));
}

template <complex_number T, creation_option... Options>
array full(const shape& lengths, const T& value, const Options&... options) {
  return detail::fill("full", lengths, value, detail::placement(options...));
}

/// Zeros, `f32` by default.
template <creation_option... Options>
array zeros(const shape& lengths, const Options&... options) {
  return detail::fill("zeros", lengths, 0.F, detail::placement(options...));
}

/// Ones, `f32` by default.
template <creation_option... Options>
array ones(const shape& lengths, const Options&... options) {
  return detail::fill("ones", lengths, 1.F, detail::placement(options...));
}

/// An array to `set` parts of. It is zeros, which cost nothing until they are needed.
template <creation_option... Options>
array empty(const shape& lengths, const Options&... options) {
  return detail::fill("empty", lengths, 0.F, detail::placement(options...));
}

/// These have the shape of `x`, and by default its dtype and device.
template <creation_option... Options>
array full_like(const array& x, const operand& value, const Options&... options) {
  return detail::fill("full_like", x.shape(), value,
                      detail::placement(x.dtype(), x.device(), options...));
}

template <creation_option... Options>
array zeros_like(const array& x, const Options&... options) {
  return full_like(x, 0, options...);
}

template <creation_option... Options>
array ones_like(const array& x, const Options&... options) {
  return full_like(x, 1, options...);
}

template <creation_option... Options>
array empty_like(const array& x, const Options&... options) {
  return full_like(x, 0, options...);
}

/// `start`, `start + step`, ... short of `stop`. By default `i64` if all three are integers, else
/// the widest float among them. A step that reaches `stop` but for rounding is taken to reach it.
template <creation_option... Options>
array arange(scalar start, scalar stop, scalar step, const Options&... options) {
  return detail::arange(start, stop, step, detail::placement(options...));
}

template <creation_option... Options>
array arange(scalar start, scalar stop, const Options&... options) {
  return arange(start, stop, 1, options...);
}

template <creation_option... Options>
array arange(scalar stop, const Options&... options) {
  return arange(0, stop, 1, options...);
}

/// `count` evenly spaced floats, `f32` by default, from exactly `start` to exactly `stop`.
template <creation_option... Options>
array linspace(double start, double stop, detail::integer count, const Options&... options) {
  return detail::linspace(start, stop, count.value, detail::placement(options...));
}

/// Ones on a diagonal and zeros elsewhere, `f32` by default. A positive diagonal lies above the
/// main one.
template <creation_option... Options>
array eye(detail::integer rows, detail::integer columns, detail::integer diagonal,
          const Options&... options) {
  return detail::eye(rows.value, columns.value, diagonal.value, detail::placement(options...));
}

template <creation_option... Options>
array eye(detail::integer rows, detail::integer columns, const Options&... options) {
  return eye(rows, columns, 0, options...);
}

template <creation_option... Options>
array eye(detail::integer rows, const Options&... options) {
  return eye(rows, rows, 0, options...);
}

}  // namespace fusile::core
