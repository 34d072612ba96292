#include "narrowing.hpp"

#include <bit>
#include <cmath>

#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "call.hpp"

namespace fusile::nu {
namespace {

int significant_bits(dtype type) { return type == f64 ? 53 : 24; }

std::string describe_overflow(double value) {
  return fmt::format("{} is too large for f32; use --dtype f64", value);
}

}  // namespace

bool fits(const number& value, dtype type, int_rounding rounding) {
  if (!value.whole) {
    return type == f64 || std::isinf(static_cast<float>(value.real)) == std::isinf(value.real);
  }
  if (rounding == int_rounding::allowed || *value.whole == 0) return true;
  const auto bits = static_cast<std::uint64_t>(*value.whole);
  const std::uint64_t magnitude = *value.whole < 0 ? -bits : bits;
  return magnitude >> std::countr_zero(magnitude) >> significant_bits(type) == 0;
}

std::string describe_inexact(std::string_view integer, dtype type, std::string_view way_to_round) {
  return fmt::format("{} cannot hold the integer {} exactly; {}", to_string(type), integer,
                     way_to_round);
}

std::string describe_misfit(const number& value, dtype type, std::string_view way_to_round) {
  return value.whole ? describe_inexact(std::to_string(*value.whole), type, way_to_round)
                     : describe_overflow(value.real);
}

double to_element(const item& value, dtype type) {
  const double real = to_real(value);
  if (const auto& given = value.as<number>(); !fits(given, type, int_rounding::refused)) {
    refuse(given.at, "{}", describe_misfit(given, type, round_as_float));
  }
  return real;
}

void check_operand(const number& value, dtype type, int_rounding rounding, span at) {
  if (!fits(value, type, rounding)) refuse(at, "{}", describe_misfit(value, type, round_as_float));
  if (type == f32 && value.real != 0 && static_cast<float>(value.real) == 0) {
    refuse(at, "{} is too small for f32; use --dtype f64", value.real);
  }
}

int_rounding rounding_for(std::string_view operator_name) {
  const bool scales = operator_name == "Multiply" || operator_name == "Divide";
  return scales ? int_rounding::allowed : int_rounding::refused;
}

array converted(const array& values, dtype type, int_rounding rounding, span at) {
  const dtype from = values.dtype();
  array result = values.astype(type);
  if (from == f64 && type == f32) {
    if (const auto position = first_position(isinf(result) && isfinite(values))) {
      refuse(at, "at index {}, {}", to_list_text(*position),
             describe_overflow(element_at(values, *position).as<double>()));
    }
  }
  const int bits = static_cast<int>(8 * size_of(from)) - (is_signed_integer(from) ? 1 : 0);
  if (is_float(from) || bits <= significant_bits(type) || rounding == int_rounding::allowed) {
    return result;
  }
  // The largest integers round up to a power of two, which saturates on the way back.
  const array is_changed = result.astype(from) != values || result == std::ldexp(1., bits);
  if (const auto position = first_position(is_changed)) {
    refuse(at, "at index {}, {}", to_list_text(*position),
           describe_inexact(to_string(element_at(values, *position)), type, round_by_flag));
  }
  return result;
}

std::optional<shape> first_position(const array& mask) {
  if (mask.size() == 0 || !any(mask).item<bool>()) return std::nullopt;
  auto rest = argmax(mask).item<std::int64_t>();
  shape position = mask.shape();
  for (std::size_t axis = position.rank(); axis-- > 0;) {
    const std::int64_t length = position[axis];
    position[axis] = rest % length;
    rest /= length;
  }
  return position;
}

scalar element_at(const array& values, const shape& position) {
  return values.slice(std::vector<subscript>(position.begin(), position.end())).item();
}

}  // namespace fusile::nu
