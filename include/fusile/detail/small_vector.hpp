#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>

namespace fusile::detail {

/// The part of `std::vector` that the library uses, with room for `Few` elements inside itself.
/// Recording one call makes dozens of lists of one or two things, and allocating them would add
/// a fifth to its time. A move may change the elements' addresses.
template <class T, std::size_t Few>
class small_vector {
 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  // NOLINTNEXTLINE(modernize-use-equals-default): `few_` has no default constructor.
  small_vector() noexcept {}
  explicit small_vector(std::size_t count, const T& item = T()) : small_vector() {
    reserve(count);
    while (size_ < count) push_back(item);
  }
  small_vector(std::initializer_list<T> items) : small_vector(items.begin(), items.end()) {}

  template <std::forward_iterator It>
  small_vector(It first, It last) : small_vector() {
    reserve(static_cast<std::size_t>(std::distance(first, last)));
    for (; first != last; ++first) emplace_back(*first);
  }

  small_vector(const small_vector& other) : small_vector(other.begin(), other.end()) {}
  small_vector(small_vector&& other) noexcept { take(other); }

  /// By value, since `other` may be owned by one of the elements.
  small_vector& operator=(small_vector other) noexcept {
    release();
    take(other);
    return *this;
  }

  ~small_vector() { release(); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  T* data() { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  T& operator[](std::size_t i) { return data_[i]; }
  T& front() { return data_[0]; }
  T& back() { return data_[size_ - 1]; }

  const T* data() const { return data_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](std::size_t i) const { return data_[i]; }
  const T& front() const { return data_[0]; }
  const T& back() const { return data_[size_ - 1]; }

  void reserve(std::size_t count) {
    if (count > capacity_) grow(count);
  }

  /// The arguments may refer to elements.
  template <class... Arguments>
  T& emplace_back(Arguments&&... arguments) {
    if (size_ < capacity_) {
      std::construct_at(end(), std::forward<Arguments>(arguments)...);
    } else {
      T added(std::forward<Arguments>(arguments)...);
      grow(2 * capacity_);
      std::construct_at(end(), std::move(added));
    }
    return data_[size_++];
  }
  void push_back(const T& item) { emplace_back(item); }
  void push_back(T&& item) { emplace_back(std::move(item)); }

  /// Adds the items of another range.
  template <class Range>
  void append(const Range& items) {
    for (const T& item : items) emplace_back(item);
  }

  void pop_back() { std::destroy_at(data_ + --size_); }

  void clear() {
    std::destroy(begin(), end());
    size_ = 0;
  }

  void resize(std::size_t count) {
    while (size_ > count) pop_back();
    while (size_ < count) emplace_back();
  }

  friend bool operator==(const small_vector& a, const small_vector& b) {
    bool is_equal = a.size_ == b.size_;
    for (std::size_t i = 0; is_equal && i < a.size_; ++i) is_equal = a[i] == b[i];
    return is_equal;
  }

 private:
  bool is_allocated() const { return capacity_ > Few; }

  void move_elements(T* to) noexcept {
    for (T& item : *this) {
      std::construct_at(to++, std::move(item));
      std::destroy_at(std::addressof(item));
    }
  }

  [[gnu::noinline]] void grow(std::size_t capacity) {
    T* const larger = std::allocator<T>().allocate(capacity);
    move_elements(larger);
    if (is_allocated()) std::allocator<T>().deallocate(data_, capacity_);
    data_ = larger;
    capacity_ = capacity;
  }

  /// Leaves this as if it were new.
  void release() noexcept {
    clear();
    if (is_allocated()) std::allocator<T>().deallocate(data_, capacity_);
    data_ = few_;
    capacity_ = Few;
  }

  /// This must be as if it were new, and `other` will be.
  void take(small_vector& other) noexcept {
    if (other.is_allocated()) {
      data_ = std::exchange(other.data_, other.few_);
      capacity_ = std::exchange(other.capacity_, Few);
    } else {
      other.move_elements(few_);
    }
    size_ = std::exchange(other.size_, 0);
  }

  T* data_ = few_;
  std::size_t size_ = 0;
  std::size_t capacity_ = Few;
  union {
    T few_[Few];  // NOLINT(modernize-avoid-c-arrays): its elements live one by one.
  };
};

}  // namespace fusile::detail
