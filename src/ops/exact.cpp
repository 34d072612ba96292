#include "ops/exact.hpp"

#include <algorithm>
#include <cmath>

#include "graph/arithmetic.hpp"
#include "math/float_format.hpp"
#include "ops/reducers.hpp"

namespace fusile::ops {
namespace {

using graph::value;

std::optional<scalar> rounded(exact_number number, dtype type, bool is_upward) {
  const auto to_whole = [&](exact_number x) {
    return is_upward ? extended::ceil(x) : extended::floor(x);
  };
  if (!is_float(type)) {
    const exact_number least = exact(lowest(type));
    const exact_number greatest = exact(highest(type));
    if (extended::isnan(number) || (is_upward ? number > greatest : number < least)) return {};
    const exact_number whole = std::clamp(to_whole(number), least, greatest);
    return whole < 0 ? scalar(static_cast<std::int64_t>(whole)).astype(type)
                     : scalar(static_cast<std::uint64_t>(whole)).astype(type);
  }
  if (extended::isfinite(number)) {
    const exact_number largest = exact({type, math::format_of(type).infinity_bits() - 1});
    const exact_number unit = spacing(number, type);
    number = to_whole(number / unit) * unit;
    number = is_upward ? std::max(number, -largest) : std::min(number, largest);
  }
  return scalar(static_cast<double>(number)).astype(type);
}

/// For a NaN both are false.
struct relation {
  value is_less;
  value is_equal;
};

/// Of `a` to `b`, of which one is an integer and the other a float.
relation relate_integer_and_float(value a, value b) {
  const dtype real = accumulator_for(is_float(a.type()) ? a.type() : b.type());
  const dtype integer = is_float(a.type()) ? b.type() : a.type();
  const value real_a = cast(real, a);
  const value real_b = cast(real, b);
  if (size_of(integer) < size_of(real)) return {real_a < real_b, real_a == real_b};

  // Rounding keeps order, so only a tie is in doubt. Then the float is a whole number that the
  // integer's type holds, or the power of two just past its range.
  const value is_tie = real_a == real_b;
  const value fits = real_a < static_cast<double>(exact(highest(integer)) + 1);
  const value whole_a = cast(integer, a);
  const value whole_b = cast(integer, b);
  const value wins_tie = select(fits, whole_a < whole_b, is_float(b.type()));
  return {(real_a < real_b) | (is_tie & wins_tie), is_tie & fits & (whole_a == whole_b)};
}

/// Of `a` to `b`, of which one is a u64 and the other a signed integer.
relation relate_signed_and_unsigned(value a, value b) {
  const bool is_first_signed = is_signed_integer(a.type());
  const value is_negative = (is_first_signed ? a : b) < 0;
  return {select(is_negative, is_first_signed, cast(u64, a) < cast(u64, b)),
          (!is_negative) & (cast(u64, a) == cast(u64, b))};
}

relation relate(value a, value b) {
  if (!lack_common_type(a.type(), b.type())) {
    const dtype common = result_type(a.type(), b.type());
    const dtype type = common == boolean ? u8 : common;
    return {cast(type, a) < cast(type, b), cast(type, a) == cast(type, b)};
  }
  return is_float(a.type()) || is_float(b.type()) ? relate_integer_and_float(a, b)
                                                  : relate_signed_and_unsigned(a, b);
}

}  // namespace

exact_number exact(scalar number) {
  if (is_float(number.type())) return number.as<double>();
  if (is_signed_integer(number.type())) return number.as<std::int64_t>();
  return number.bits();
}

std::optional<scalar> rounded_up(exact_number number, dtype type) {
  return rounded(number, type, /*is_upward=*/true);
}

std::optional<scalar> rounded_down(exact_number number, dtype type) {
  return rounded(number, type, /*is_upward=*/false);
}

exact_number spacing(exact_number number, dtype type) {
  const math::float_format format = math::format_of(type);
  return extended::ldexp(
      exact_number(1),
      std::max<int>(extended::ilogb(number), 1 - format.bias()) - format.fraction_bits);
}

bool lack_common_type(dtype a, dtype b) {
  const auto clashes = [](dtype integer, dtype other) {
    if (!is_integer(integer)) return false;
    if (is_float(other)) return size_of(integer) >= (other == f64 ? 8 : 4);
    return integer == u64 && is_signed_integer(other);
  };
  return clashes(a, b) || clashes(b, a);
}

value is_less(value a, value b) { return relate(a, b).is_less; }

value is_less_or_equal(value a, value b) { return is_less(a, b) | is_equal(a, b); }

value is_equal(value a, value b) { return relate(a, b).is_equal; }

}  // namespace fusile::ops
