#pragma once

#include <cstddef>
#include <cstdint>

#include <fusile/detail/range.hpp>

// Iterators with no memory behind them.
namespace fusile::detail {

/// `start` plus the position of each element, in the type of `start`.
array count_from(scalar start, const selection& part);

struct ignored_element {
  template <class T>
  const ignored_element& operator=(const T& /*value*/) const {
    return *this;
  }
};

}  // namespace fusile::detail

namespace fusile::core {

/// The same element everywhere.
template <detail::element T>
class constant_iterator : public detail::iterator_base<constant_iterator<T>, T> {
 public:
  constant_iterator() = default;
  explicit constant_iterator(const T& value, std::ptrdiff_t position = 0)
      : value_(value), position_(position) {}

  detail::read_only<T> operator*() const { return value_; }

  void advance(std::ptrdiff_t n) { position_ += n; }
  std::ptrdiff_t distance_from(const constant_iterator& origin) const {
    return position_ - origin.position_;
  }
  detail::columns read(const detail::selection& part) const {
    return detail::call_site(part).repeat(detail::to_scalars(value_), part.count);
  }

 private:
  T value_{};
  std::ptrdiff_t position_ = 0;
};

template <detail::element T>
constant_iterator<T> make_constant_iterator(const T& value, std::ptrdiff_t position = 0) {
  return constant_iterator<T>(value, position);
}

/// `start`, `start + 1`, and so on.
template <arithmetic T>
class counting_iterator : public detail::iterator_base<counting_iterator<T>, T> {
 public:
  counting_iterator() = default;
  explicit counting_iterator(T start) : start_(start) {}

  T operator*() const { return static_cast<T>(start_ + position_); }

  void advance(std::ptrdiff_t n) { position_ += n; }
  std::ptrdiff_t distance_from(const counting_iterator& origin) const {
    // Floats subtract in their own type. Widened, 3.1F would lie just short of 3 steps from 0.1F.
    using wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    const wide gap = static_cast<wide>(start_) - static_cast<wide>(origin.start_);
    return static_cast<std::ptrdiff_t>(gap) + position_ - origin.position_;
  }
  detail::columns read(const detail::selection& part) const {
    return {detail::count_from(start_, part.through(position_))};
  }

 private:
  T start_{};

  /// Apart from `start_`, so that a range keeps its length where `T` would wrap or round.
  std::ptrdiff_t position_ = 0;
};

template <arithmetic T>
counting_iterator<T> make_counting_iterator(T start) {
  return counting_iterator<T>(start);
}

/// An output that drops what it is given, which is then not computed.
template <class = void>
class discard_iterator : public detail::iterator_base<discard_iterator<>, detail::write_only,
                                                      detail::ignored_element> {
 public:
  static constexpr bool is_writable = true;

  explicit discard_iterator(std::ptrdiff_t position = 0) : position_(position) {}

  detail::ignored_element operator*() const { return {}; }

  void advance(std::ptrdiff_t n) { position_ += n; }
  std::ptrdiff_t distance_from(const discard_iterator& origin) const {
    return position_ - origin.position_;
  }
  template <class T>
  void write(const detail::selection& /*part*/, const detail::columns& /*values*/,
             detail::transaction& /*changes*/) const {}

 private:
  std::ptrdiff_t position_;
};

inline discard_iterator<> make_discard_iterator(std::ptrdiff_t position = 0) {
  return discard_iterator<>(position);
}

}  // namespace fusile::core
