#include "lift/library_calls.hpp"

#include <array>
#include <limits>
#include <map>

#include "lift/gamma.hpp"
#include "math/complex.hpp"
#include "math/float_format.hpp"

namespace fusile::lift {
namespace {

using routine = values (*)(const values& x);

int width_of(value x) { return 8 * static_cast<int>(size_of(x.type())); }
value as_signed(value x) { return resized(x, integer_type(size_of(x.type()), true)); }
value bits_of(value x) { return reinterpreted(x, unsigned_type(size_of(x.type()))); }
int fraction_bits(value x) { return math::format_of(x.type()).fraction_bits; }
int bias_of(value x) { return math::format_of(x.type()).bias(); }

/// A pattern of `group` ones and as many zeros.
std::uint64_t alternating(int group) { return UINT64_MAX / ((std::uint64_t{1} << group) + 1); }

/// Reverses the order of the groups of this many bits.
value reversed(value x, int least_group) {
  for (int group = least_group; group < width_of(x); group *= 2) {
    x = (x & alternating(group)) << group | (x >> group & alternating(group));
  }
  return x;
}

/// The upper word of `high` and `low` after a shift left by less than their width, or by all of it.
value funnel(value high, value low, value count) {
  return emit(op::shift_left, high, count) | emit(op::shift_right, low, width_of(low) - count);
}

/// For an i32 exponent of a normal number.
value power_of_two(value like, value exponent) {
  return math::power_of_two(cast(integer_type(size_of(like.type()), true), exponent));
}

/// Steps down stop short of the subnormals for as long as they can, so that only one rounds.
value scaled(value x, value exponent) {
  const int least = 1 - bias_of(x);
  const int step_down = least + fraction_bits(x) + 1;
  for (int turn = 0; turn < 2; ++turn) {
    const value step = select(exponent > bias_of(x), bias_of(x),
                              select(exponent < least, step_down, as_type_of(exponent, 0)));
    x = x * power_of_two(x, step);
    exponent = exponent - step;
  }
  return x * power_of_two(x, emit(op::minimum, emit(op::maximum, exponent, least), bias_of(x)));
}

value biased_exponent(value x) { return cast(i32, bits_of(emit(op::abs, x)) >> fraction_bits(x)); }

values split_exponent(value x) {
  const auto [significand, exponent] = math::decompose(math::exact_magnitude(x), 0.5);
  const value is_plain = emit(op::isfinite, x) & !math::is_zero(x);
  return {select(is_plain, math::times_sign_of(significand, x), x),
          select(is_plain, cast(i32, exponent), 0)};
}

value float_exponent(value x) {
  const value exponent = cast(x.type(), split_exponent(x)[1] - 1);
  return select(math::is_zero(x), -math::infinity, select(emit(op::isfinite, x), exponent, x * x));
}

/// `INT_MIN` for zero and NaN, as glibc has it on x86-64.
value integer_exponent(value x) {
  using limits = std::numeric_limits<int>;
  const value exponent = select(emit(op::isinf, x), limits::max(), split_exponent(x)[1] - 1);
  return select(math::is_zero(x) | emit(op::isnan, x), limits::min(), exponent);
}

/// The literal `classes` has a bit for each kind of NaN, and then for the kinds of number in order.
value is_of_class(value x, value classes) {
  const std::uint64_t wanted = classes.owner->at(classes).immediate;
  const value is_zero = (bits_of(x) << 1) == 0;
  const value is_tiny = biased_exponent(x) == 0;
  const value is_negative = emit(op::signbit, x);
  const std::array kinds{is_zero, is_tiny & !is_zero, emit(op::isfinite, x) & !is_tiny,
                         emit(op::isinf, x)};
  value found = (wanted & 3U) != 0 ? emit(op::isnan, x) : x.owner->literal(false);
  for (unsigned kind = 0; kind < kinds.size(); ++kind) {
    if ((wanted >> (5 - kind) & 1U) != 0) found = found | (kinds[kind] & is_negative);
    if ((wanted >> (6 + kind) & 1U) != 0) found = found | (kinds[kind] & !is_negative);
  }
  return found;
}

/// Each complex number is two values. As in Thrust, an infinity may give NaN.
template <op Code>
values complex_operation(const values& x) {
  small_vector<math::complex_value, 2> operands;
  for (int i = 0; i < graph::traits(Code).arity; ++i) operands.push_back({x[2 * i], x[2 * i + 1]});
  return math::apply_to_complex(Code, operands).parts();
}

template <op Code>
values operation(const values& x) {
  return {x[0].owner->apply(Code, std::span(x).first(graph::traits(Code).arity))};
}

template <op Code>
values signed_operation(const values& x) {
  values operands;
  for (const value next : x) operands.push_back(next.type() == boolean ? next : as_signed(next));
  return operation<Code>(operands);
}

template <op Code>
values rounded_to_long(const values& x) {
  return {cast(i64, emit(Code, x[0]))};
}

using routine_table = std::map<std::string_view, routine>;

/// By the name for doubles.
const routine_table& float_routines() {
  static const routine_table all{
#define FUSILE_CMATH_FUNCTION(name, arity, cost, flags) {#name, operation<op::name>},
#include <fusile/detail/operations.inc>
      {"fabs", operation<op::abs>},
      {"floor", operation<op::floor>},
      {"ceil", operation<op::ceil>},
      {"trunc", operation<op::trunc>},
      {"round", operation<op::round_away>},
      {"rint", operation<op::round_even>},
      {"nearbyint", operation<op::round_even>},
      {"roundeven", operation<op::round_even>},
      {"lround", rounded_to_long<op::round_away>},
      {"llround", rounded_to_long<op::round_away>},
      {"lrint", rounded_to_long<op::round_even>},
      {"llrint", rounded_to_long<op::round_even>},
      {"fmod", operation<op::fmod>},
      {"remainder", operation<op::ieee_remainder>},
      {"pow", operation<op::pow>},
      {"fmin", operation<op::fmin>},
      {"fmax", operation<op::fmax>},
      {"minnum", operation<op::fmin>},
      {"maxnum", operation<op::fmax>},
      {"fma", operation<op::mul_add>},
      // Rounded twice, so that every device gives what the host would.
      {"fmuladd", [](const values& x) -> values { return {x[0] * x[1] + x[2]}; }},
      {"fdim", [](const values& x) -> values { return {select(x[0] <= x[1], 0, x[0] - x[1])}; }},
      {"exp10", [](const values& x) -> values { return {emit(op::pow, 10, x[0])}; }},
      {"powi",
       [](const values& x) -> values {
         return {emit(op::pow, x[0], cast(x[0].type(), as_signed(x[1])))};
       }},
      {"sincos",
       [](const values& x) -> values { return {emit(op::sin, x[0]), emit(op::cos, x[0])}; }},
      {"ldexp", [](const values& x) -> values { return {scaled(x[0], as_signed(x[1]))}; }},
      {"scalbn", [](const values& x) -> values { return {scaled(x[0], as_signed(x[1]))}; }},
      {"frexp", [](const values& x) { return split_exponent(x[0]); }},
      {"logb", [](const values& x) -> values { return {float_exponent(x[0])}; }},
      {"ilogb", [](const values& x) -> values { return {integer_exponent(x[0])}; }},
      {"tgamma", [](const values& x) -> values { return {gamma_function(x[0])}; }},
      {"lgamma", [](const values& x) -> values { return {log_gamma(x[0])}; }},
      {"modf",
       [](const values& x) -> values {
         const value whole = emit(op::trunc, x[0]);
         return {emit(op::copysign, select(emit(op::isinf, x[0]), 0, x[0] - whole), x[0]), whole};
       }},
      {"is", [](const values& x) -> values { return {is_of_class(x[0], x[1])}; }},
      {"__mulsc3", complex_operation<op::multiply>},
      {"__muldc3", complex_operation<op::multiply>},
      {"__divsc3", complex_operation<op::divide>},
      {"__divdc3", complex_operation<op::divide>},
      {"cabs", complex_operation<op::abs>},
      {"cexp", complex_operation<op::exp>},
      {"clog", complex_operation<op::log>},
      {"csqrt", complex_operation<op::sqrt>},
      {"cpow", complex_operation<op::pow>},
      {"csin", complex_operation<op::sin>},
      {"ccos", complex_operation<op::cos>},
      {"ctan", complex_operation<op::tan>},
      {"csinh", complex_operation<op::sinh>},
      {"ccosh", complex_operation<op::cosh>},
      {"ctanh", complex_operation<op::tanh>},
      {"casin", complex_operation<op::asin>},
      {"cacos", complex_operation<op::acos>},
      {"catan", complex_operation<op::atan>},
      {"casinh", complex_operation<op::asinh>},
      {"cacosh", complex_operation<op::acosh>},
      {"catanh", complex_operation<op::atanh>},
      {"carg", [](const values& z) -> values { return {emit(op::atan2, z[1], z[0])}; }},
  };
  return all;
}

const routine_table& integer_routines() {
  static const routine_table all{
      {"abs", signed_operation<op::abs>},
      {"labs", signed_operation<op::abs>},
      {"llabs", signed_operation<op::abs>},
      {"smin", signed_operation<op::minimum>},
      {"smax", signed_operation<op::maximum>},
      {"umin", operation<op::minimum>},
      {"umax", operation<op::maximum>},
      {"ctpop", operation<op::count_bits>},
      {"ctlz", operation<op::count_leading_zeros>},
      {"cttz",
       [](const values& x) -> values { return {emit(op::count_bits, ~x[0] & (x[0] - 1))}; }},
      {"bswap", [](const values& x) -> values { return {reversed(x[0], 8)}; }},
      {"bitreverse", [](const values& x) -> values { return {reversed(x[0], 1)}; }},
      {"fshl",
       [](const values& x) -> values { return {funnel(x[0], x[1], x[2] & (width_of(x[0]) - 1))}; }},
      {"fshr",
       [](const values& x) -> values {
         return {funnel(x[0], x[1], width_of(x[0]) - (x[2] & (width_of(x[0]) - 1)))};
       }},
  };
  return all;
}

}  // namespace

values call_library(std::string_view symbol, const values& arguments) {
  constexpr std::string_view intrinsic = "llvm.";
  if (arguments.empty()) return {};
  if (symbol.starts_with(intrinsic)) {
    symbol.remove_prefix(intrinsic.size());
    // What follows the name spells its types, of which a vector's starts with v.
    if (symbol.find(".v") != std::string_view::npos) return {};
    symbol = symbol.substr(0, symbol.find('.'));
  } else if (arguments.front().type() == f32 && symbol.ends_with('f')) {
    symbol.remove_suffix(1);
  }
  const routine_table& table =
      is_float(arguments.front().type()) ? float_routines() : integer_routines();
  const auto found = table.find(symbol);
  return found == table.end() ? values() : found->second(arguments);
}

}  // namespace fusile::lift
