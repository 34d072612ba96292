#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include <fusile/detail/never.hpp>
#include <fusile/dtype.hpp>

namespace fusile::core {

/// One host number of any real dtype. Every real C++ number converts to it, bit for bit.
class scalar {
 public:
  template <arithmetic T>
  constexpr scalar(T value) : type_(dtype_of<T>) {
    if constexpr (std::is_same_v<T, double>) {
      bits_ = std::bit_cast<std::uint64_t>(value);
    } else if constexpr (std::is_same_v<T, float>) {
      bits_ = std::bit_cast<std::uint32_t>(value);
    } else {
      bits_ = static_cast<std::uint64_t>(value) & mask(type_);
    }
  }

  /// The value of `type` whose representation is the low bytes of `bits`.
  constexpr scalar(dtype type, std::uint64_t bits) : type_(type), bits_(bits & mask(type)) {}

  constexpr scalar(const scalar&) = default;
  constexpr scalar& operator=(const scalar&) & = default;
  ~scalar() = default;

  template <class Number>
  void operator=(const Number& /*number*/) && {  // NOLINT(misc-unconventional-assign-operator)
    static_assert(detail::never<Number>,
                  "this assigns to a copy of an element, and would change nothing: write "
                  "a.set({subscripts}, value)");
  }

  constexpr dtype type() const { return type_; }

  /// The representation, zero-extended.
  constexpr std::uint64_t bits() const { return bits_; }

  /// Converts as a device does: integers wrap, floats round to nearest, and a float becomes an
  /// integer by truncating and saturating, with NaN as zero.
  scalar astype(dtype type) const;

  /// The value converted, as by `astype`, to a C++ type.
  template <arithmetic T>
  T as() const {
    const std::uint64_t converted = astype(dtype_of<T>).bits();
    if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(converted);
    } else if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(converted));
    } else {
      return static_cast<T>(converted);
    }
  }

 private:
  static constexpr std::uint64_t mask(dtype type) {
    return ~0ULL >> (64 - 8 * size_of(component_type(type)));
  }

  dtype type_;
  std::uint64_t bits_ = 0;
};

/// Text that reads back as the same value, whatever the locale.
std::string to_string(const scalar& value);

}  // namespace fusile::core
