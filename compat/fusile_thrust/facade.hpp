#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#include <fusile_thrust/placement.hpp>

// The bases of a program's own iterators. Their code cannot be traced, so it is lifted or runs on
// the host.
namespace thrust {

struct use_default {};

struct any_system_tag {};
struct host_system_tag {};
struct device_system_tag {};

using input_host_iterator_tag = std::input_iterator_tag;
using output_host_iterator_tag = std::output_iterator_tag;
using forward_host_iterator_tag = std::forward_iterator_tag;
using bidirectional_host_iterator_tag = std::bidirectional_iterator_tag;
using random_access_host_iterator_tag = std::random_access_iterator_tag;

using single_pass_traversal_tag = std::input_iterator_tag;
using forward_traversal_tag = std::forward_iterator_tag;
using bidirectional_traversal_tag = std::bidirectional_iterator_tag;
using random_access_traversal_tag = std::random_access_iterator_tag;

template <class It>
struct iterator_traversal
    : std::type_identity<typename std::iterator_traits<It>::iterator_category> {};

template <class It>
struct iterator_system
    : std::conditional<(fusile::compat::traits_of<It> & fusile::compat::in_host_memory) != 0,
                       host_system_tag, device_system_tag> {};

/// An iterator befriends this class, to keep its own operations private.
class iterator_core_access {
  template <class, class, class, class, class, class>
  friend class iterator_facade;

  static decltype(auto) dereference(const auto& it) { return it.dereference(); }
  static bool equal(const auto& a, const auto& b) { return a.equal(b); }
  static void increment(auto& it) { it.increment(); }
  static void decrement(auto& it) { it.decrement(); }
  static void advance(auto& it, auto n) { it.advance(n); }
  static auto distance(const auto& from, const auto& to) { return from.distance_to(to); }
};

/// Makes an iterator of a class that has those of the operations above which it needs.
template <class Derived, class Value, class System, class Traversal, class Reference,
          class Difference = std::ptrdiff_t>
class iterator_facade {
  using access = iterator_core_access;

 public:
  using value_type = std::remove_const_t<Value>;
  using reference = Reference;
  using pointer = void;
  using difference_type = Difference;
  using iterator_category = Traversal;

  static constexpr unsigned placement =
      fusile::compat::needs_host | fusile::compat::user_defined |
      (std::same_as<System, host_system_tag> ? fusile::compat::in_host_memory : 0U);

  reference operator*() const { return access::dereference(self()); }
  reference operator[](difference_type n) const { return *(self() + n); }

  Derived& operator++() {
    access::increment(self());
    return self();
  }
  Derived& operator--() {
    access::decrement(self());
    return self();
  }
  Derived& operator+=(difference_type n) {
    access::advance(self(), n);
    return self();
  }
  Derived& operator-=(difference_type n) { return *this += -n; }

  Derived operator++(int) {
    Derived before = self();
    ++*this;
    return before;
  }
  Derived operator--(int) {
    Derived before = self();
    --*this;
    return before;
  }

  friend Derived operator+(Derived it, difference_type n) { return it += n; }
  friend Derived operator+(difference_type n, Derived it) { return it += n; }
  friend Derived operator-(Derived it, difference_type n) { return it -= n; }
  friend difference_type operator-(const Derived& a, const Derived& b) { return gap(b, a); }
  friend bool operator==(const Derived& a, const Derived& b) { return same(a, b); }
  friend std::strong_ordering operator<=>(const Derived& a, const Derived& b) {
    return a - b <=> 0;
  }

 private:
  Derived& self() { return static_cast<Derived&>(*this); }
  const Derived& self() const { return static_cast<const Derived&>(*this); }

  // The friends above are not friends of `access`.
  static bool same(const Derived& a, const Derived& b) { return access::equal(a, b); }
  static difference_type gap(const Derived& from, const Derived& to) {
    return access::distance(from, to);
  }
};

}  // namespace thrust

namespace fusile::compat {

template <class It>
  requires std::same_as<decltype(It::placement), const unsigned>
inline constexpr unsigned traits_of<It> = It::placement;

template <class Given, class Default>
using given_or = std::conditional_t<std::same_as<Given, thrust::use_default>, Default, Given>;

}  // namespace fusile::compat

namespace thrust {

/// An iterator that does what `Base` does, but for the operations that `Derived` has of its own.
template <class Derived, class Base, class Value = use_default, class System = use_default,
          class Traversal = use_default, class Reference = use_default,
          class Difference = use_default>
class iterator_adaptor
    : public iterator_facade<
          Derived, fusile::compat::given_or<Value, typename std::iterator_traits<Base>::value_type>,
          fusile::compat::given_or<System, typename iterator_system<Base>::type>,
          fusile::compat::given_or<Traversal, typename iterator_traversal<Base>::type>,
          fusile::compat::given_or<Reference, typename std::iterator_traits<Base>::reference>,
          fusile::compat::given_or<Difference, std::ptrdiff_t>> {
 public:
  using base_type = Base;

  iterator_adaptor() = default;
  explicit iterator_adaptor(Base base) : base_(std::move(base)) {}

  const Base& base() const { return base_; }

 protected:
  Base& base_reference() { return base_; }
  const Base& base_reference() const { return base_; }

 private:
  friend class iterator_core_access;

  typename iterator_adaptor::reference dereference() const { return *base_; }
  bool equal(const iterator_adaptor& other) const { return base_ == other.base_; }
  void increment() { ++base_; }
  void decrement() { --base_; }
  void advance(std::ptrdiff_t n) { base_ += n; }
  std::ptrdiff_t distance_to(const iterator_adaptor& other) const { return other.base_ - base_; }

  Base base_{};
};

}  // namespace thrust
