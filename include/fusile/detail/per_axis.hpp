#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace fusile::core {

inline constexpr std::size_t max_rank = 16;

}  // namespace fusile::core

namespace fusile::detail {

/// One integer for each axis, such as its length or its stride. Every recorded operation copies
/// several of these lists, so they are small, and allocate only past four axes.
class per_axis {
 public:
  per_axis() = default;

  /// Zeros.
  explicit per_axis(std::size_t count) : size_(count) {
    if (is_allocated()) items_.many = new all_axes{};
  }

  per_axis(const per_axis& other) : size_(other.size_), items_(other.items_) {
    if (is_allocated()) items_.many = new all_axes(*other.items_.many);
  }

  per_axis(per_axis&& other) noexcept : size_(other.size_), items_(other.items_) {
    if (is_allocated()) other.size_ = 0;
  }

  per_axis& operator=(per_axis other) noexcept {
    std::swap(size_, other.size_);
    std::swap(items_, other.items_);
    return *this;
  }

  ~per_axis() {
    if (is_allocated()) delete items_.many;
  }

  std::size_t size() const { return size_; }
  std::int64_t* begin() { return is_allocated() ? items_.many->data() : items_.few.data(); }
  std::int64_t* end() { return begin() + size_; }
  const std::int64_t* begin() const {
    return is_allocated() ? items_.many->data() : items_.few.data();
  }
  const std::int64_t* end() const { return begin() + size_; }
  std::int64_t& operator[](std::size_t axis) { return begin()[axis]; }
  std::int64_t operator[](std::size_t axis) const { return begin()[axis]; }

  /// There must be fewer than `max_rank` so far.
  void push_back(std::int64_t item) {
    if (size_ == few_axes) {
      const auto few = items_.few;
      items_.many = new all_axes{few[0], few[1], few[2], few[3]};
    }
    ++size_;
    begin()[size_ - 1] = item;
  }

  friend bool operator==(const per_axis& a, const per_axis& b) {
    bool is_equal = a.size_ == b.size_;
    for (std::size_t axis = 0; is_equal && axis < a.size_; ++axis) is_equal = a[axis] == b[axis];
    return is_equal;
  }

 private:
  static constexpr std::size_t few_axes = 4;
  using all_axes = std::array<std::int64_t, core::max_rank>;

  bool is_allocated() const { return size_ > few_axes; }

  std::size_t size_ = 0;
  union {
    std::array<std::int64_t, few_axes> few{};
    all_axes* many;
  } items_;
};

}  // namespace fusile::detail
