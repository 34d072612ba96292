#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <fusile/detail/never.hpp>
#include <fusile/detail/per_axis.hpp>
#include <fusile/error.hpp>

namespace fusile::detail {

/// Any integer as 64 bits, so that one braced list may mix `int` and `std::size_t`.
struct integer {
  template <class T>
    requires std::integral<T> || (std::is_enum_v<T> && std::convertible_to<T, std::int64_t>)
  constexpr integer(T number) : value(static_cast<std::int64_t>(number)) {}
  std::int64_t value;
};

}  // namespace fusile::detail

namespace fusile::core {

/// The length of each axis, outermost first. No axes means one element. Prints as `(2, 3)`.
class shape {
 public:
  using value_type = std::int64_t;
  using const_iterator = const std::int64_t*;

  shape() = default;
  shape(const shape&) = default;
  shape(shape&&) = default;
  shape& operator=(const shape&) & = default;
  shape& operator=(shape&&) & = default;
  ~shape() = default;

  template <class Lengths = std::initializer_list<detail::integer>>
  void operator=(const Lengths& /*lengths*/) && {  // NOLINT(misc-unconventional-assign-operator)
    static_assert(detail::never<Lengths>,
                  "this assigns to a copy of a shape, and would change nothing: write "
                  "a = a.reshape(lengths)");
  }

  shape(std::initializer_list<detail::integer> lengths) {
    for (const detail::integer length : lengths) push_back(length.value);
  }

  template <std::integral T>
  shape(T length) : shape({detail::integer(length)}) {}

  template <std::integral T>
  shape(const std::vector<T>& lengths) {
    for (const detail::integer length : lengths) push_back(length.value);
  }

  /// The number of axes.
  std::size_t size() const { return lengths_.size(); }
  std::size_t rank() const { return lengths_.size(); }
  bool empty() const { return lengths_.size() == 0; }

  /// The product of the lengths.
  std::int64_t elements() const {
    // Unsigned, since the other lengths of an empty shape may overflow before the zero is met.
    std::uint64_t product = 1;
    for (const std::int64_t length : *this) product *= static_cast<std::uint64_t>(length);
    return static_cast<std::int64_t>(product);
  }

  std::int64_t operator[](std::size_t axis) const& { return lengths_[axis]; }
  std::int64_t& operator[](std::size_t axis) & { return lengths_[axis]; }
  const_iterator begin() const { return lengths_.begin(); }
  const_iterator end() const { return lengths_.end(); }

  /// Adds an innermost axis. Throws past `max_rank`.
  void push_back(std::int64_t length) &;

  friend bool operator==(const shape&, const shape&) = default;

 private:
  detail::per_axis lengths_;
};

std::string to_string(const shape& lengths);
std::ostream& operator<<(std::ostream& out, const shape& lengths);

/// Asks a reduction to leave each reduced axis in place, with length one.
enum class keep_axes : bool { no, yes };
inline constexpr keep_axes keepdims = keep_axes::yes;

struct all_axes_t {
  explicit all_axes_t() = default;
};
inline constexpr all_axes_t all_axes{};

/// A choice of axes: a braced list such as `{0, -1}`, or `all_axes`. Negative ones count from the
/// end. A bare integer does not convert, so `max(x, 0)` cannot be mistaken for `maximum(x, 0)`.
class axes {
 public:
  axes(all_axes_t /*all*/) {}

  /// Lets `sum(x, keepdims)` stand for `sum(x, all_axes, keepdims)`.
  axes(keep_axes keep) : keep_(keep) {}

  axes(std::initializer_list<detail::integer> list) : list_(std::in_place) {
    for (const detail::integer axis : list) list_->push_back(axis.value);
  }

  template <std::integral T>
  axes(const std::vector<T>& list) : list_(std::in_place, list.begin(), list.end()) {}

  /// The axes as given, or nothing for all of them.
  const std::optional<std::vector<std::int64_t>>& list() const { return list_; }
  keep_axes keep() const { return keep_; }

 private:
  std::optional<std::vector<std::int64_t>> list_;
  keep_axes keep_ = keep_axes::no;
};

/// Python's `start:stop:step`. `{}` leaves a bound open, a negative bound counts from the end, and
/// bounds past the ends are clipped.
struct range {
  range() = default;
  range(std::optional<std::int64_t> from, std::optional<std::int64_t> to, std::int64_t by = 1)
      : start(from), stop(to), step(by) {}

  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::int64_t step = 1;
};

/// What a slice takes of one axis: a `range`, or an integer, which also drops the axis. A range
/// may be given by its braces alone, as in `x.slice({{1, -1}, {}, 0})`.
struct subscript {
  subscript() = default;
  subscript(const range& part) : choice(part) {}
  subscript(std::optional<std::int64_t> from, std::optional<std::int64_t> to, std::int64_t by = 1)
      : choice(range(from, to, by)) {}

  template <std::integral T>
  subscript(T position) : choice(static_cast<std::int64_t>(position)) {}

  std::variant<range, std::int64_t> choice;
};

}  // namespace fusile::core
