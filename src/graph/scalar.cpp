#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.hpp"

namespace fusile::core {
namespace {

/// A float format of 16 bits, which the host has no type for.
struct half_format {
  explicit half_format(dtype type) : fraction_bits(type == f16 ? 10 : 7) {}

  static constexpr std::uint64_t sign = 0x8000;
  std::uint64_t implicit_one() const { return 1ULL << fraction_bits; }
  std::uint64_t infinity() const { return sign - implicit_one(); }
  int min_exponent() const { return 2 - (1 << (14 - fraction_bits)); }

  double decode(std::uint64_t bits) const {
    const int field = static_cast<int>((bits & infinity()) >> fraction_bits);
    const std::uint64_t fraction = bits % implicit_one();
    double magnitude = std::ldexp(field == 0 ? fraction : fraction + implicit_one(),
                                  min_exponent() + std::max(field - 1, 0) - fraction_bits);
    if ((bits & infinity()) == infinity()) {
      magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    }
    return (bits & sign) != 0 ? -magnitude : magnitude;
  }

  std::uint64_t encode(double number) const {
    const std::uint64_t its_sign = std::signbit(number) ? sign : 0;
    const double magnitude = std::fabs(number);
    if (std::isnan(number)) return its_sign | infinity() | implicit_one() / 2;
    if (std::isinf(number)) return its_sign | infinity();
    const int exponent = std::max(std::ilogb(magnitude), min_exponent());
    // A significand that rounds up to a power of two carries into the exponent field, as it should.
    const std::uint64_t bits = (exponent - min_exponent()) * implicit_one() +
                               std::lrint(std::ldexp(magnitude, fraction_bits - exponent));
    return its_sign | std::min(bits, infinity());
  }

  int fraction_bits;
};

/// A double that rounds to a much shorter format as `number` itself does.
template <class T>
double for_rounding(T number) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    constexpr T step = 1 << 12;
    const bool is_long = std::fabs(static_cast<double>(number)) >= 0x1p53;
    if (is_long && number % step != 0) number = (number & ~(step - 1)) | step / 2;
  }
  return static_cast<double>(number);
}

std::uint64_t saturate(double number, dtype type) {
  if (std::isnan(number)) return 0;
  const int value_bits = static_cast<int>(8 * size_of(type)) - (is_signed_integer(type) ? 1 : 0);
  const double limit = std::ldexp(1, value_bits);
  if (number >= limit) return ~0ULL >> (64 - value_bits);
  if (number >= 0) return static_cast<std::uint64_t>(number);
  if (is_unsigned_integer(type)) return 0;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(number, -limit)));
}

template <class T>
scalar convert(T number, dtype type) {
  switch (type) {
    case boolean: return number != 0;
    case f16:
    case bf16: return {type, half_format(type).encode(for_rounding(number))};
    case f32: return static_cast<float>(number);
    case f64: return static_cast<double>(number);
    default: break;
  }
  if constexpr (std::is_floating_point_v<T>) {
    return {type, saturate(number, type)};
  } else {
    return {type, static_cast<std::uint64_t>(number)};
  }
}

}  // namespace

scalar scalar::astype(dtype type) const {
  if (is_complex(type) || is_complex(type_)) {
    fail("astype: a scalar is real, and cannot go from {} to {}; use std::complex", type_, type);
  }
  if (type == type_) return *this;
  if (type_ == f16 || type_ == bf16) return convert(half_format(type_).decode(bits_), type);
  if (type_ == f32)
    return convert<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits_)), type);
  if (type_ == f64) return convert(std::bit_cast<double>(bits_), type);
  if (type_ == boolean) return convert<int>(bits_ != 0 ? 1 : 0, type);
  if (is_unsigned_integer(type_)) return convert(bits_, type);
  const std::size_t unused = 64 - 8 * size_of(type_);
  return convert(static_cast<std::int64_t>(bits_ << unused) >> unused, type);
}

std::string to_string(const scalar& value) {
  if (value.type() == boolean) return value.bits() != 0 ? "true" : "false";
  if (is_signed_integer(value.type())) return fmt::to_string(value.as<std::int64_t>());
  if (is_unsigned_integer(value.type())) return fmt::to_string(value.bits());
  if (std::isnan(value.as<double>())) return "nan";
  if (value.type() == f64) return fmt::to_string(value.as<double>());
  if (value.type() == f32) return fmt::to_string(value.as<float>());
  // So many digits tell any two values apart.
  return fmt::format("{:.{}g}", value.as<float>(), value.type() == f16 ? 5 : 4);
}

}  // namespace fusile::core
