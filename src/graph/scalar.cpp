#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.hpp"

namespace fusile::core {
namespace {

constexpr std::uint64_t half_sign = 0x8000;
constexpr std::uint64_t half_infinity = 0x7c00;
constexpr std::uint64_t half_nan = 0x7e00;
constexpr int half_fraction_bits = 10;
constexpr int half_min_exponent = -14;

double from_half(std::uint64_t bits) {
  const int field = static_cast<int>((bits & half_infinity) >> half_fraction_bits);
  const auto fraction = static_cast<double>(bits & 0x3ffU);
  double magnitude = std::ldexp(field == 0 ? fraction : fraction + 0x400, std::max(field, 1) - 25);
  if (field == 31) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits & half_sign) != 0 ? -magnitude : magnitude;
}

std::uint64_t to_half(double number) {
  const std::uint64_t sign = std::signbit(number) ? half_sign : 0;
  const double magnitude = std::fabs(number);
  if (std::isnan(number)) return sign | half_nan;
  if (magnitude >= 65520) return sign | half_infinity;
  const int exponent = std::max(std::ilogb(magnitude), half_min_exponent);
  // A significand that rounds up to 2^11 carries into the exponent field, as it should.
  const auto significand = std::lrint(std::ldexp(magnitude, half_fraction_bits - exponent));
  return sign | static_cast<std::uint64_t>(((exponent - half_min_exponent) << half_fraction_bits) +
                                           significand);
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
    case f16: return {f16, to_half(static_cast<double>(number))};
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
  if (type == type_) return *this;
  if (type_ == f16) return convert(from_half(bits_), type);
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
  return fmt::format("{:.5g}", value.as<float>());  // five digits tell any two f16 apart
}

}  // namespace fusile::core
