#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include <fusile/detail/vector_storage.hpp>

namespace fusile::core {

template <class T>
class device_reference;

/// A position in a `device_vector<T>`, or with a const `T` in a const one.
///
/// It stays valid while the elements live, whatever writes, resizes, moves or swaps the vector, and
/// any use outside the vector throws.
template <class T>
class vector_iterator
    : public detail::iterator_base<
          vector_iterator<T>, std::remove_const_t<T>,
          std::conditional_t<std::is_const_v<T>, detail::read_only<std::remove_const_t<T>>,
                             device_reference<T>>> {
 public:
  using argument = T&;

  static constexpr bool is_writable = !std::is_const_v<T>;

  vector_iterator() = default;
  vector_iterator(std::shared_ptr<detail::vector_storage> elements, std::ptrdiff_t position)
      : elements_(std::move(elements)), position_(position) {}

  template <class Mutable>
    requires(std::is_const_v<T> && std::same_as<Mutable, std::remove_const_t<T>>)
  vector_iterator(const vector_iterator<Mutable>& other)
      : elements_(other.elements_), position_(other.position_) {}

  typename vector_iterator::reference operator*() const {
    return device_reference<std::remove_const_t<T>>({checked(), position_});
  }

  const std::shared_ptr<detail::vector_storage>& storage() const { return checked(); }
  std::ptrdiff_t position() const { return position_; }

  std::strong_ordering compare_vectors(const vector_iterator& other) const {
    return elements_ <=> other.elements_;
  }

  std::optional<device> home() const { return checked()->where(); }
  detail::vector_storage* starts_vector() const {
    return position_ == 0 ? checked().get() : nullptr;
  }
  void advance(std::ptrdiff_t n) { position_ += n; }

  std::ptrdiff_t distance_from(const vector_iterator& origin) const {
    if (elements_ != origin.elements_) {
      throw error("device_vector: the two ends of a range are iterators of different vectors");
    }
    return position_ - origin.position_;
  }

  detail::columns read(const detail::selection& part) const {
    return checked()->read(part.through(position_));
  }

  template <class From>
  void write(const detail::selection& part, const detail::columns& values,
             detail::transaction& changes) const {
    if (!is_writable) detail::refuse_write(part.call);
    if constexpr (!detail::converts_by_leaves<std::remove_const_t<T>, From>) {
      changes.add(checked(), part.through(position_),
                  detail::call_site(part).convert<std::remove_const_t<T>, From>(values));
    } else {
      static_assert(
          detail::leaf_count<From>() == detail::leaf_count<std::remove_const_t<T>>(),
          "these elements do not convert to the output's: they are not tuples of one length");
      changes.add(checked(), part.through(position_), values);
    }
  }

 private:
  template <class>
  friend class vector_iterator;
  friend class device_reference<T>;

  const std::shared_ptr<detail::vector_storage>& checked() const {
    if (!elements_) throw error("device_vector: this iterator belongs to no vector");
    return elements_;
  }

  std::shared_ptr<detail::vector_storage> elements_;
  std::ptrdiff_t position_ = 0;
};

/// One element of a `device_vector`, for the host to read and write.
template <class T>
class device_reference {
 public:
  using value_type = std::remove_const_t<T>;

  explicit device_reference(vector_iterator<T> place) : place_(std::move(place)) {}
  device_reference(const device_reference&) = default;

  operator value_type() const {
    if constexpr (detail::lifts) {
      if (detail::is_lifted()) return detail::load_lifted<value_type>(storage(), place_.position_);
    }
    return detail::from_scalars<value_type>(place_.elements_->get(place_.position_));
  }

  /// As a pointer would be, the iterator at this element.
  vector_iterator<T> operator&() const { return place_; }

  const device_reference& operator=(const T& value) const {
    static_assert(!std::is_const_v<T>, "this assigns to an element of a const vector");
    if constexpr (detail::lifts) {
      if (detail::is_lifted()) {
        detail::store_lifted(storage(), place_.position_, value);
        return *this;
      }
    }
    place_.elements_->set(place_.position_, detail::to_scalars(value));
    return *this;
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the element.
  const device_reference& operator=(const device_reference& other) const {
    return *this = static_cast<value_type>(other);
  }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define FUSILE_UPDATE(sign)                                      \
  template <class U>                                             \
  const device_reference& operator sign(const U & other) const { \
    value_type value = *this;                                    \
    return *this = (value sign other);                           \
  }
  // NOLINTEND(bugprone-macro-parentheses)

  FUSILE_UPDATE(+=)
  FUSILE_UPDATE(-=)
  FUSILE_UPDATE(*=)
  FUSILE_UPDATE(/=)
  FUSILE_UPDATE(%=)
  FUSILE_UPDATE(&=)
  FUSILE_UPDATE(|=)
  FUSILE_UPDATE(^=)
  FUSILE_UPDATE(<<=)
  FUSILE_UPDATE(>>=)
#undef FUSILE_UPDATE

  const device_reference& operator++() const { return *this += 1; }
  const device_reference& operator--() const { return *this -= 1; }
  value_type operator++(int) const { return exchange(static_cast<value_type>(*this + 1)); }
  value_type operator--(int) const { return exchange(static_cast<value_type>(*this - 1)); }

  friend void swap(device_reference& a, device_reference& b) noexcept(false) {
    swap(std::as_const(a), std::as_const(b));
  }
  friend void swap(const device_reference& a, const device_reference& b) noexcept(false) {
    detail::swap_elements(*a.storage(), a.place_.position(), *b.storage(), b.place_.position());
  }

  // Numbers convert for these by themselves. The operators of pairs and tuples are templates.
  template <std::convertible_to<T> U>
    requires(!arithmetic<T>)
  bool operator==(const U& other) const {
    return static_cast<value_type>(*this) == static_cast<value_type>(other);
  }

  template <std::convertible_to<T> U>
    requires(!arithmetic<T>)
  auto operator<=>(const U& other) const {
    return static_cast<value_type>(*this) <=> static_cast<value_type>(other);
  }

 private:
  detail::vector_storage* storage() const { return place_.storage().get(); }

  value_type exchange(const T& value) const {
    const value_type before = *this;
    *this = value;
    return before;
  }

  vector_iterator<T> place_;
};

}  // namespace fusile::core

// The general `std::swap` would set aside a reference, not its element, and so lose that element.
// This overload is for programs that call it by its qualified name.
namespace std {

template <class T>
// NOLINTNEXTLINE(bugprone-std-namespace-modification)
void swap(fusile::device_reference<T>& a, fusile::device_reference<T>& b) noexcept(false) {
  swap(std::as_const(a), std::as_const(b));
}

}  // namespace std
