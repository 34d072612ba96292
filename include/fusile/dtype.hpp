#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>

#include <fusile/error.hpp>

namespace fusile::core {

/// The type of an array's elements.
enum class dtype : std::uint8_t {
  boolean,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f16,
  bf16,
  f32,
  f64,
  c64,
  c128
};
using enum dtype;

}  // namespace fusile::core

namespace fusile::detail {

enum class dtype_kind : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  floating,
  complex
};

/// All that the library knows of a dtype. Nothing follows from the order of the enumerators.
struct dtype_traits {
  core::dtype type;
  const char* name;
  dtype_kind kind;
  std::uint8_t bytes;
  /// The type in which a kernel holds a value, and the one in which it computes with it. No kernel
  /// sees a complex type, only its two parts.
  core::dtype storage;
  core::dtype compute;
};

inline constexpr auto dtype_table = [] {
  using enum core::dtype;
  using kind = dtype_kind;
  return std::to_array<dtype_traits>({
      {boolean, "boolean", kind::boolean, 1, boolean, boolean},
      {i8, "i8", kind::signed_integer, 1, i8, i8},
      {i16, "i16", kind::signed_integer, 2, i16, i16},
      {i32, "i32", kind::signed_integer, 4, i32, i32},
      {i64, "i64", kind::signed_integer, 8, i64, i64},
      {u8, "u8", kind::unsigned_integer, 1, u8, u8},
      {u16, "u16", kind::unsigned_integer, 2, u16, u16},
      {u32, "u32", kind::unsigned_integer, 4, u32, u32},
      {u64, "u64", kind::unsigned_integer, 8, u64, u64},
      {f16, "f16", kind::floating, 2, u16, f32},
      {bf16, "bf16", kind::floating, 2, u16, f32},
      {f32, "f32", kind::floating, 4, f32, f32},
      {f64, "f64", kind::floating, 8, f64, f64},
      {c64, "c64", kind::complex, 8, c64, c64},
      {c128, "c128", kind::complex, 16, c128, c128},
  });
}();

constexpr const dtype_traits& traits_of_dtype(core::dtype type) {
  return dtype_table[static_cast<std::size_t>(type)];
}

constexpr bool has_kind(core::dtype type, dtype_kind kind) {
  return traits_of_dtype(type).kind == kind;
}

}  // namespace fusile::detail

namespace fusile::core {

/// Bytes per element. A boolean takes one.
constexpr std::size_t size_of(dtype type) { return detail::traits_of_dtype(type).bytes; }

/// Complex types are not counted.
constexpr bool is_float(dtype type) { return has_kind(type, detail::dtype_kind::floating); }

constexpr bool is_complex(dtype type) { return has_kind(type, detail::dtype_kind::complex); }

/// The type of each part of a complex type. Any other type is its own.
constexpr dtype component_type(dtype type) {
  if (!is_complex(type)) return type;
  return type == c64 ? f32 : f64;
}

constexpr bool is_signed_integer(dtype type) {
  return has_kind(type, detail::dtype_kind::signed_integer);
}

constexpr bool is_unsigned_integer(dtype type) {
  return has_kind(type, detail::dtype_kind::unsigned_integer);
}

constexpr bool is_integer(dtype type) {
  return is_signed_integer(type) || is_unsigned_integer(type);
}

/// The signed or unsigned integer type of 1, 2, 4 or 8 bytes.
constexpr dtype integer_type(std::size_t bytes, bool is_signed) {
  if (bytes == 8) return is_signed ? i64 : u64;
  if (bytes == 4) return is_signed ? i32 : u32;
  if (bytes == 2) return is_signed ? i16 : u16;
  return is_signed ? i8 : u8;
}

/// A real C++ type that has a dtype. `f16` and `bf16` have none: convert from and to `float`.
template <class T>
concept arithmetic = std::is_arithmetic_v<T> && !std::is_same_v<T, long double> && sizeof(T) <= 8;

template <class T>
concept complex_number =
    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

/// Any C++ type that has a dtype.
template <class T>
concept array_element = arithmetic<T> || complex_number<T>;

/// The dtype that holds `T`.
template <array_element T>
inline constexpr dtype dtype_of =
    std::is_same_v<T, bool> ? boolean
    : std::is_integral_v<T> ? integer_type(sizeof(T), std::is_signed_v<T>)
    : complex_number<T>     ? (sizeof(T) == 8 ? c64 : c128)
                            : (sizeof(T) == 4 ? f32 : f64);

/// The smallest type that holds both, as in the Python array API standard; integers beside floats
/// follow NumPy, and `f16` beside `bf16` gives `f32`. Throws for `u64` beside a signed integer,
/// which no type holds.
dtype result_type(dtype a, dtype b);

/// The name as written in code, such as `f32`.
std::string to_string(dtype type);
std::ostream& operator<<(std::ostream& out, dtype type);

}  // namespace fusile::core
