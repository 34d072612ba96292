#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include <fusile/detail/comparing.hpp>
#include <fusile/iterators/generated.hpp>
#include <fusile/iterators/rearranged.hpp>
#include <fusile/iterators/vector.hpp>
#include <fusile/map.hpp>

namespace fusile::detail {

/// An iterator, of either kind, over things that convert to `T`.
template <class It, class T>
concept iterator_of = requires(It it) { static_cast<T>(*it); };

template <class Range, class T>
concept range_of = requires(const Range& values) {
  { std::begin(values) } -> iterator_of<T>;
  std::end(values);
};

}  // namespace fusile::detail

namespace fusile::core {

/// A `std::vector` of real or complex numbers, pairs, tuples or, with fusile-c++, structs on a
/// device: the default one, unless a constructor ends with another or copies from one.
///
/// Copies share memory until one is written. `v[i]` reads and writes from the host, through a
/// cache, and throws if there is no such element. Threads may read it, and write different
/// elements. A call that throws leaves it as it was.
template <class T>
class device_vector {
  static_assert(detail::element<T> && !detail::any_traced<T>,
                "a device_vector holds numbers, or pairs or tuples of them: for a struct, use a "
                "std::tuple, or a zip of one vector for each member, or build with fusile-c++");

 public:
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = device_reference<T>;
  using const_reference = detail::read_only<T>;
  using iterator = vector_iterator<T>;
  using const_iterator = vector_iterator<const T>;
  using pointer = iterator;
  using const_pointer = const_iterator;
  using reverse_iterator = core::reverse_iterator<iterator>;
  using const_reverse_iterator = core::reverse_iterator<const_iterator>;

  device_vector() : device_vector(default_device()) {}
  explicit device_vector(const core::device& where)
      : elements_(std::make_shared<detail::vector_storage>(detail::leaf_types<T>(), where)) {}

  /// Zeros. Like any one repeated value, they take no memory until they must.
  explicit device_vector(size_type count, const core::device& where = default_device())
      : device_vector(count, T{}, where) {}

  device_vector(size_type count, const T& value, const core::device& where = default_device())
      : device_vector(where) {
    assign(count, value);
  }

  device_vector(std::initializer_list<T> values, const core::device& where = default_device())
      : device_vector(values.begin(), values.end(), where) {}

  template <detail::iterator_of<T> It>
  device_vector(It first, It last) : device_vector(first, last, home_of(first)) {}

  template <detail::iterator_of<T> It>
  device_vector(It first, It last, const core::device& where) : device_vector(where) {
    assign(first, last);
  }

  /// From a host container, or a `device_vector` of another type.
  template <detail::range_of<T> Range>
  device_vector(const Range& values) : device_vector(std::begin(values), std::end(values)) {}

  template <detail::range_of<T> Range>
  device_vector(const Range& values, const core::device& where)
      : device_vector(std::begin(values), std::end(values), where) {}

  /// Shares the memory of a 1-d array, whose dtype must be `T`'s.
  explicit device_vector(const core::array& values)
    requires array_element<T>
      : device_vector(values.device()) {
    elements_->assign("device_vector", detail::parts_as("device_vector", values, dtype_of<T>));
  }

  device_vector(const device_vector& other) : device_vector(other.device()) { *this = other; }
  device_vector(device_vector&& other) noexcept : device_vector(other.device()) { swap(other); }

  /// Frees the elements, even if an iterator is left.
  ~device_vector() { elements_->release(); }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns a snapshot.
  device_vector& operator=(const device_vector& other) {
    elements_->assign("device_vector", other.columns());
    return *this;
  }

  device_vector& operator=(device_vector&& other) noexcept {
    swap(other);
    if (this != &other) other.elements_->release();
    return *this;
  }

  template <detail::range_of<T> Range>
  device_vector& operator=(const Range& values) {
    assign(std::begin(values), std::end(values));
    return *this;
  }

  device_vector& operator=(std::initializer_list<T> values) {
    assign(values);
    return *this;
  }

  void assign(size_type count, const T& value) {
    assign(constant_iterator<T>(value), constant_iterator<T>(value, signed_count(count)));
  }
  void assign(std::initializer_list<T> values) { assign(values.begin(), values.end()); }

  /// The vector stays on its device, and elements from another are copied there.
  template <detail::iterator_of<T> It>
  void assign(It first, It last) {
    elements_->assign("device_vector", brought("device_vector", first, last));
  }

  /// The elements as they are now, with no copy.
  core::array array() const
    requires array_element<T>
  {
    const detail::columns parts = columns();
    return complex_number<T> ? make_complex(parts.front(), parts.back()) : parts.front();
  }

  /// Like `array`, with one for each number in an element.
  std::vector<core::array> arrays() const {
    const detail::columns leaves = columns();
    return {leaves.begin(), leaves.end()};
  }

  /// The elements as they are now, for a function on elements to capture and index.
  auto view() const {
    if constexpr (array_element<T>) {
      return array_view<T>(array());
    } else {
      return tuple_view<T>(columns());
    }
  }

  /// Waits, and copies the elements to the host.
  std::vector<T> to_vector() const { return detail::to_host<T>(columns()); }
  operator std::vector<T>() const { return to_vector(); }

  core::device device() const { return elements_->where(); }

  // A temporary vector gives values, since a reference would outlive its elements.
  reference operator[](size_type i) & { return *(begin() + signed_count(i)); }
  const_reference operator[](size_type i) const& { return *(begin() + signed_count(i)); }
  reference at(size_type i) & {
    elements_->check_position(signed_count(i));
    return (*this)[i];
  }
  const_reference at(size_type i) const& { return (*this)[i]; }
  reference front() & { return *begin(); }
  const_reference front() const& { return *begin(); }
  reference back() & { return *rbegin(); }
  const_reference back() const& { return *rbegin(); }

  /// An iterator stands in for a pointer.
  iterator data() { return begin(); }
  const_iterator data() const { return begin(); }

  iterator begin() { return {elements_, 0}; }
  iterator end() { return {elements_, elements_->size()}; }
  const_iterator begin() const { return {elements_, 0}; }
  const_iterator end() const { return {elements_, elements_->size()}; }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }
  reverse_iterator rbegin() { return reverse_iterator(end()); }
  reverse_iterator rend() { return reverse_iterator(begin()); }
  const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const { return rbegin(); }
  const_reverse_iterator crend() const { return rend(); }

  bool empty() const { return size() == 0; }
  size_type size() const { return static_cast<size_type>(elements_->size()); }
  size_type max_size() const { return PTRDIFF_MAX / sizeof(std::uint64_t); }

  /// Takes the memory for `count` elements now, or throws `out_of_memory`. Appending up to that
  /// many will not move the vector.
  void reserve(size_type count) { elements_->reserve(signed_count(count)); }
  size_type capacity() const { return static_cast<size_type>(elements_->capacity()); }
  void shrink_to_fit() { elements_->shrink_to_fit(); }

  void clear() { resize(0); }
  void resize(size_type count) {
    if constexpr (detail::any_record<T>) return resize(count, T{});
    elements_->resize("resize", signed_count(count));
  }
  void resize(size_type count, const T& value) {
    if (count <= size()) return elements_->resize("resize", signed_count(count));
    insert(end(), count - size(), value);
  }

  void push_back(const T& value) { elements_->push_back(detail::to_scalars(value)); }
  void pop_back() { elements_->resize("pop_back", elements_->size() - 1); }

  template <class... Arguments>
  reference emplace_back(Arguments&&... arguments) {
    push_back(T(std::forward<Arguments>(arguments)...));
    return back();
  }

  template <class... Arguments>
  iterator emplace(const const_iterator& place, Arguments&&... arguments) {
    return insert(place, T(std::forward<Arguments>(arguments)...));
  }

  iterator insert(const const_iterator& place, const T& value) { return insert(place, 1, value); }

  iterator insert(const const_iterator& place, size_type count, const T& value) {
    if (count == 1 && place == cend()) return &emplace_back(value);
    return insert(place, constant_iterator<T>(value),
                  constant_iterator<T>(value, signed_count(count)));
  }

  iterator insert(const const_iterator& place, std::initializer_list<T> values) {
    return insert(place, values.begin(), values.end());
  }

  template <detail::iterator_of<T> It>
  iterator insert(const const_iterator& place, It first, It last) {
    elements_->splice("insert", place - cbegin(), 0, brought("insert", first, last));
    return begin() + (place - cbegin());
  }

  iterator erase(const const_iterator& place) { return erase(place, place + 1); }
  iterator erase(const const_iterator& first, const const_iterator& last) {
    elements_->splice("erase", first - cbegin(), last - first, {});
    return begin() + (first - cbegin());
  }

  void swap(device_vector& other) noexcept { elements_.swap(other.elements_); }
  friend void swap(device_vector& a, device_vector& b) noexcept { a.swap(b); }

  /// Compares on the device. A host container is copied there first.
  bool operator==(const device_vector& other) const {
    return size() == other.size() && equal_prefix(other) == size();
  }

  // Apart from other ranges, or `a == b` would be ambiguous with its reversed form.
  template <class Other>
    requires detail::range_of<device_vector<Other>, T>
  bool operator==(const device_vector<Other>& other) const {
    return equals(other);
  }

  template <detail::range_of<T> Range>
    requires(!requires(const Range& values) { values.arrays(); })
  bool operator==(const Range& other) const {
    return equals(other);
  }

  auto operator<=>(const device_vector& other) const {
    const auto same = equal_prefix(other);
    const bool differs = same < size() && same < other.size();
    return differs ? (*this)[same] <=> other[same]
                   : std::compare_three_way_result_t<T>(size() <=> other.size());
  }

 private:
  detail::columns columns() const { return elements_->read_all("device_vector"); }

  size_type equal_prefix(const device_vector& other) const {
    if constexpr (detail::any_record<T>) {
      const detail::call_site at("device_vector", begin(), other.begin());
      const difference_type count = signed_count(size() < other.size() ? size() : other.size());
      const detail::columns both =
          detail::joined(at.read(begin(), count), at.read(other.begin(), count));
      return detail::find_flag(at.name, at.map<bool, T, T>(std::equal_to<>(), both).front(), false);
    } else {
      return detail::equal_prefix(*elements_, *other.elements_);
    }
  }

  template <class Range>
  bool equals(const Range& other) const {
    using Other = std::iter_value_t<decltype(std::begin(other))>;
    if constexpr (arithmetic<T> && arithmetic<Other>) {
      using common = device_vector<std::common_type_t<T, Other>>;
      return common(*this, device()) == common(other, device());
    } else {
      return *this == device_vector(other, device());
    }
  }

  static difference_type signed_count(size_type count) {
    return static_cast<difference_type>(count);
  }

  template <class It>
  static core::device home_of(const It& first) {
    if constexpr (detail::device_iterator<It>) {
      if (first.home()) return *first.home();
    }
    return default_device();
  }

  /// The elements of a range, as `T`s on this vector's device.
  template <class It>
  detail::columns brought(const char* call, It first, It last) const {
    if constexpr (detail::device_iterator<It>) {
      detail::call_site at(call, begin());
      at.where = first.home().value_or(device());
      detail::columns parts = at.read_as<T>(first, last);
      for (core::array& part : parts) part = part.to(device());
      return parts;
    } else {
      return detail::to_device<T>(call, first, last, device());
    }
  }

  std::shared_ptr<detail::vector_storage> elements_;
};

template <std::input_iterator It>
device_vector(It, It) -> device_vector<typename std::iterator_traits<It>::value_type>;

template <class T>
device_vector(std::vector<T>) -> device_vector<T>;

}  // namespace fusile::core
