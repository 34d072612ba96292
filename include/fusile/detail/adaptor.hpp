#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include <fusile/detail/range.hpp>

namespace fusile::detail {

/// An iterator that moves as another does, and is on its device.
template <class Derived, device_iterator Base, class Value, class Reference>
class iterator_adaptor : public iterator_base<Derived, Value, Reference> {
 public:
  iterator_adaptor() = default;
  explicit iterator_adaptor(Base base) : base_(std::move(base)) {}

  const Base& base() const { return base_; }

  std::optional<device> home() const { return base_.home(); }
  std::strong_ordering compare_vectors(const Derived& other) const {
    return base_.compare_vectors(other.base());
  }
  void advance(std::ptrdiff_t n) { base_ += n; }
  std::ptrdiff_t distance_from(const Derived& origin) const { return base_ - origin.base(); }

 private:
  Base base_;
};

/// An adaptor that has the elements of its base in other places. `Derived::on_base` says where.
template <class Derived, device_iterator Base>
class regular_adaptor
    : public iterator_adaptor<Derived, Base, value_t<Base>, typename Base::reference> {
 public:
  using argument = argument_t<Base>;

  static constexpr bool is_writable = Base::is_writable;

  using iterator_adaptor<Derived, Base, value_t<Base>, typename Base::reference>::iterator_adaptor;

  columns read(const selection& part) const { return this->base().read(located(part)); }

  template <class T>
  void write(const selection& part, const columns& values, transaction& changes) const {
    this->base().template write<T>(located(part), values, changes);
  }

 private:
  selection located(const selection& part) const {
    return static_cast<const Derived&>(*this).on_base(part);
  }
};

}  // namespace fusile::detail
