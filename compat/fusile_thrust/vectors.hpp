#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <fusile/device_vector.hpp>
#include <fusile_thrust/algorithms.hpp>
#include <fusile_thrust/pointers.hpp>

namespace thrust {

/// Elements are zero, or made by their default constructor, even with one of these.
struct default_init_t {};
struct no_init_t {};
inline constexpr default_init_t default_init;
inline constexpr no_init_t no_init;

}  // namespace thrust

namespace fusile::compat {

template <class Tag>
concept initialization_tag =
    std::same_as<Tag, thrust::default_init_t> || std::same_as<Tag, thrust::no_init_t>;

template <class Vector, class T>
concept vector_of = detail::range_of<Vector, T> && requires(Vector values) { values.capacity(); };

/// A `std::vector` that also takes its elements from any other vector, and from the device in bulk.
template <class T, class Allocator>
class vector_on_host : public std::vector<T, Allocator> {
  using base = std::vector<T, Allocator>;

 public:
  using base::base;

  using base::resize;

  vector_on_host() = default;
  vector_on_host(std::size_t count, initialization_tag auto /*how*/) : base(count) {}

  template <vector_of<T> Vector>
  vector_on_host(const Vector& other) {
    assign(other.begin(), other.end());
  }

  template <detail::device_iterator It>
  vector_on_host(It first, It last) {
    assign(first, last);
  }

  template <vector_of<T> Vector>
  vector_on_host& operator=(const Vector& other) {
    assign(other.begin(), other.end());
    return *this;
  }

  vector_on_host& operator=(std::initializer_list<T> values) {
    base::assign(values);
    return *this;
  }

  void resize(std::size_t count, initialization_tag auto /*how*/) { base::resize(count); }

  // These hide the base's, whose form for a range clang finds no worse a match than this one.
  auto insert(typename base::const_iterator place, T value) {
    return base::insert(place, std::move(value));
  }
  auto insert(typename base::const_iterator place, std::size_t count, const T& value) {
    return base::insert(place, count, value);
  }
  auto insert(typename base::const_iterator place, std::initializer_list<T> values) {
    return base::insert(place, values);
  }

  template <std::input_or_output_iterator It>
  auto insert(typename base::const_iterator place, It first, It last) {
    if constexpr (detail::device_iterator<It>) {
      const vector_on_host values(first, last);
      return base::insert(place, values.begin(), values.end());
    } else {
      return base::insert(place, first, last);
    }
  }

  void assign(std::size_t count, const T& value) { base::assign(count, value); }
  void assign(std::initializer_list<T> values) { base::assign(values); }

  template <std::input_or_output_iterator It>
  void assign(It first, It last) {
    if constexpr (detail::device_iterator<It>) {
      this->resize(last - first);
      thrust::copy(first, last, this->begin());
    } else {
      base::assign(first, last);
    }
  }

  template <class U, class Other>
  bool operator==(const vector_on_host<U, Other>& other) const {
    return std::equal(this->begin(), this->end(), other.begin(), other.end());
  }
};

template <class It>
concept vector_position = requires(It it) { it.storage(); };

template <class It>
concept untraceable_iterator =
    (detail::device_iterator<It> && !traceable<It> && !vector_position<It>) ||
    (traits_of<It> & user_defined) != 0;

/// Fusile's vector, which here also takes ranges that cannot be traced.
template <class T>
class vector_on_device : public device_vector<T> {
  using base = device_vector<T>;

 public:
  using base::assign;
  using base::base;
  using base::insert;
  using base::operator=;
  using base::resize;

  using const_reference = device_reference<const T>;

  vector_on_device() = default;
  vector_on_device(std::size_t count, initialization_tag auto /*how*/) : base(count) {}
  vector_on_device(base other) : base(std::move(other)) {}

  // Programs take the addresses of a const vector's elements too.
  using base::operator[];
  using base::back;
  using base::front;
  const_reference operator[](std::size_t i) const& { return const_reference(this->begin() + i); }
  const_reference front() const& { return const_reference(this->begin()); }
  const_reference back() const& { return const_reference(this->end() - 1); }
  T operator[](std::size_t i) && { return base::operator[](i); }
  T front() && { return base::front(); }
  T back() && { return base::back(); }

  template <detail::iterator_of<T> It>
    requires untraceable_iterator<It>
  vector_on_device(It first, It last) : base(computed(first, last)) {}

  template <detail::iterator_of<T> It>
    requires untraceable_iterator<It>
  void assign(It first, It last) {
    *this = computed(first, last);
  }

  template <detail::iterator_of<T> It>
    requires untraceable_iterator<It>
  typename base::iterator insert(const typename base::const_iterator& place, It first, It last) {
    const auto values = computed(first, last);
    return base::insert(place, values.begin(), values.end());
  }

  void resize(std::size_t count, initialization_tag auto /*how*/) { base::resize(count); }

 private:
  template <class It>
  static auto computed(It first, It last) {
    std::conditional_t<fit_for_device<It>, base, std::vector<T>> values(last - first);
    thrust::copy(thrust::device, first, last, values.begin());
    return values;
  }
};

template <class T>
using device_vector_base = std::conditional_t<device_element<T>, vector_on_device<T>,
                                              vector_on_host<T, struct_allocator<T>>>;

}  // namespace fusile::compat

namespace thrust {

template <class T, class Allocator = std::allocator<T>>
struct host_vector : fusile::compat::vector_on_host<T, Allocator> {
  using fusile::compat::vector_on_host<T, Allocator>::vector_on_host;
  using fusile::compat::vector_on_host<T, Allocator>::operator=;

  host_vector() = default;
  host_vector(std::initializer_list<T> values) : host_vector::vector_on_host(values) {}
  host_vector(std::size_t count, const T& value) : host_vector::vector_on_host(count, value) {}

  host_vector& operator=(std::initializer_list<T> values) {
    this->assign(values);
    return *this;
  }
};

/// A `fusile::device_vector` of numbers, pairs, tuples or, with fusile-c++, plain structs. Other
/// elements stay in host memory. The allocator is not used.
template <class T, class Allocator = device_allocator<T>>
struct device_vector : fusile::compat::device_vector_base<T> {
  using base = fusile::compat::device_vector_base<T>;
  using base::base;
  using base::operator=;

  using allocator_type = Allocator;
  using pointer = device_ptr<T>;
  using const_pointer = device_ptr<const T>;

  device_vector() = default;

  // Inherited constructors deduce no `T`.
  device_vector(std::initializer_list<T> values) : base(values) {}
  device_vector(std::size_t count, const T& value) : base(count, value) {}

  explicit device_vector(const std::same_as<Allocator> auto& /*unused*/) {}
  device_vector(const auto& from, const std::same_as<Allocator> auto& /*unused*/) : base(from) {}
  device_vector(std::initializer_list<T> values, const std::same_as<Allocator> auto& /*unused*/)
      : base(values) {}
  device_vector(const auto& a, const auto& b, const std::same_as<Allocator> auto& /*unused*/)
      : base(a, b) {}

  device_vector& operator=(std::initializer_list<T> values) {
    this->assign(values);
    return *this;
  }

  allocator_type get_allocator() const { return {}; }

  pointer data() { return base::data(); }
  const_pointer data() const { return base::data(); }
};

/// Its elements have addresses that the host can use, so it stays in host memory.
template <class T>
struct universal_vector : fusile::compat::vector_on_host<T, fusile::compat::struct_allocator<T>> {
  using base = fusile::compat::vector_on_host<T, fusile::compat::struct_allocator<T>>;
  using base::base;
  using base::operator=;

  universal_vector& operator=(std::initializer_list<T> values) {
    this->assign(values);
    return *this;
  }
};

template <class T>
using universal_host_pinned_vector = universal_vector<T>;

template <class T>
using device_new_allocator = device_allocator<T>;

// Each system's vector is a class of its own, since libraries specialise their traits for them all.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FUSILE_SYSTEM_VECTOR(system, Base, Default)                            \
  namespace system {                                                           \
  template <class T, class Allocator = Default<T>>                             \
  struct vector : Base<T, Allocator> {                                         \
    using Base<T, Allocator>::Base;                                            \
    using Base<T, Allocator>::operator=;                                       \
    vector() = default;                                                        \
    vector(Base<T, Allocator> other) : Base<T, Allocator>(std::move(other)) {} \
  };                                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_SYSTEM_VECTOR(cpp, host_vector, std::allocator)
FUSILE_SYSTEM_VECTOR(omp, host_vector, std::allocator)
FUSILE_SYSTEM_VECTOR(tbb, host_vector, std::allocator)
FUSILE_SYSTEM_VECTOR(cuda, device_vector, device_allocator)

#undef FUSILE_SYSTEM_VECTOR

}  // namespace thrust
