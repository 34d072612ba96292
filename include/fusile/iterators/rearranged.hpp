#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

#include <fusile/detail/adaptor.hpp>

// Iterators over another's elements in another order. They can be written if it can.
namespace fusile::core {

/// The elements before `end`, last first.
template <detail::device_iterator It>
class reverse_iterator : public detail::regular_adaptor<reverse_iterator<It>, It> {
  using adaptor = detail::regular_adaptor<reverse_iterator, It>;

 public:
  reverse_iterator() = default;
  explicit reverse_iterator(It end) : adaptor(std::move(end)) {}

  template <std::convertible_to<It> Other>
  reverse_iterator(const reverse_iterator<Other>& other) : adaptor(other.base()) {}

  typename It::reference operator*() const { return this->base()[-1]; }

  void advance(std::ptrdiff_t n) { adaptor::advance(-n); }
  std::ptrdiff_t distance_from(const reverse_iterator& origin) const {
    return origin.base() - this->base();
  }
  detail::selection on_base(const detail::selection& part) const { return part.through(-1, -1); }
};

template <detail::device_iterator It>
reverse_iterator<It> make_reverse_iterator(It end) {
  return reverse_iterator<It>(std::move(end));
}

/// Every `stride`-th element. The end of a range is its start plus a count, or is made from the end
/// of the range beneath, whether or not the stride divides its length.
template <detail::device_iterator It>
class strided_iterator : public detail::regular_adaptor<strided_iterator<It>, It> {
  using adaptor = detail::regular_adaptor<strided_iterator, It>;

 public:
  strided_iterator() = default;
  strided_iterator(It start, std::ptrdiff_t stride) : adaptor(std::move(start)), stride_(stride) {
    if (stride == 0) throw error("strided_iterator: the stride is 0; use a constant_iterator");
  }

  std::ptrdiff_t stride() const { return stride_; }
  typename It::reference operator*() const { return *this->base(); }

  void advance(std::ptrdiff_t n) { adaptor::advance(n * stride_); }
  std::ptrdiff_t distance_from(const strided_iterator& origin) const {
    const std::ptrdiff_t gap = this->base() - origin.base();
    const int outwards = (gap > 0) == (stride_ > 0) ? 1 : -1;
    return gap / stride_ + (gap % stride_ == 0 ? 0 : outwards);
  }
  detail::selection on_base(const detail::selection& part) const {
    return part.through(0, stride_);
  }

 private:
  std::ptrdiff_t stride_ = 1;
};

template <detail::device_iterator It>
strided_iterator<It> make_strided_iterator(It start, std::ptrdiff_t stride) {
  return {std::move(start), stride};
}

/// `elements[indices[i]]`.
///
/// Reading is lazy, so an index out of range is thrown when a result that depends on it reaches the
/// host. Writing waits to check the indices, and of elements with equal indices the last wins.
template <detail::device_iterator Elements, detail::device_iterator Indices>
class permutation_iterator
    : public detail::iterator_adaptor<permutation_iterator<Elements, Indices>, Indices,
                                      detail::value_t<Elements>, typename Elements::reference> {
  static_assert(detail::number<detail::value_t<Indices>>, "each index must be one number");

 public:
  using argument = detail::argument_t<Elements>;

  static constexpr bool is_writable = Elements::is_writable;

  permutation_iterator() = default;
  permutation_iterator(Elements elements, Indices indices)
      : permutation_iterator::iterator_adaptor(std::move(indices)),
        elements_(std::move(elements)) {}

  const Elements& elements() const { return elements_; }

  typename Elements::reference operator*() const {
    const detail::value_t<Indices> index = *this->base();
    return elements_[static_cast<std::ptrdiff_t>(index)];
  }

  std::optional<device> home() const {
    return elements_.home() ? elements_.home() : this->base().home();
  }
  detail::columns read(const detail::selection& part) const {
    return elements_.read(on_elements(part));
  }
  template <class T>
  void write(detail::selection part, const detail::columns& values,
             detail::transaction& changes) const {
    part.checks_at_once = true;
    elements_.template write<T>(on_elements(part), values, changes);
  }

 private:
  detail::selection on_elements(const detail::selection& part) const {
    return part.at(this->base().read(part).front());
  }

  Elements elements_;
};

template <detail::device_iterator Elements, detail::device_iterator Indices>
permutation_iterator<Elements, Indices> make_permutation_iterator(Elements elements,
                                                                  Indices indices) {
  return {std::move(elements), std::move(indices)};
}

}  // namespace fusile::core
