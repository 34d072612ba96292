#include "maths.hpp"

#include <cmath>
#include <numbers>

#include <fusile/elementwise.hpp>

namespace fusile::nu {
namespace {

constexpr parameter degrees_flag{role::flag, "degrees", nullptr, "Use degrees, not radians", 'd'};

template <array (*Function)(const array&)>
array plain(const array& x, const maths_options& /*options*/) {
  return Function(x);
}

template <array (*Function)(const array&)>
array of_angle(const array& x, const maths_options& options) {
  return Function(options.in_degrees ? x * (std::numbers::pi / 180) : x);
}

template <array (*Function)(const array&)>
array to_angle(const array& x, const maths_options& options) {
  return options.in_degrees ? Function(x) * (180 / std::numbers::pi) : Function(x);
}

array round_half_away(const array& x, const maths_options& options) {
  const double scale = std::pow(10., options.precision.value_or(0));
  const array scaled = options.precision ? x * scale : x;
  const array whole = trunc(scaled);
  const array rounded = where(abs(scaled - whole) >= 0.5, whole + sign(scaled), whole);
  // A number so large that scaling overflows has no such decimals.
  return options.precision ? where(isinf(scaled), x, rounded / scale) : rounded;
}

array logarithm(const array& x, const maths_options& options) {
  if (options.base == 2) return log2(x);
  return options.base == 10 ? log10(x) : log(x) / std::log(options.base);
}

array is_positive(const array& x) { return x > 0; }
array is_positive_or_nan(const array& x) { return logical_not(x <= 0); }
array is_not_negative(const array& x) { return x >= 0; }
array is_within_one(const array& x) { return abs(x) <= 1; }
array is_at_least_one(const array& x) { return x >= 1; }

/// Nushell leaves a zero remainder with the dividend's sign, and `remainder` with the divisor's.
array modulo(const array& a, const operand& b) {
  const array rest = remainder(a, b);
  return where(rest == 0, copysign(rest, a), rest);
}

array power(const array& a, const operand& b) {
  const scalar* exponent = b.if_scalar();
  return exponent != nullptr && exponent->as<double>() == 2 ? square(a) : pow(a, b);
}

}  // namespace

const std::initializer_list<maths_function> maths_functions{
    {"abs", "absolute value", {}, plain<abs>, nullptr, "-1.5", "1.5"},
    {"ceil", "ceiling", {}, plain<ceil>, nullptr, "1.5", "2"},
    {"floor", "floor", {}, plain<floor>, nullptr, "1.5", "1"},
    {"round",
     "rounded value",
     {{role::flag, "precision", "Int", "The number of decimals to keep", 'p'}},
     round_half_away,
     isfinite,
     "2.5",
     "3"},
    {"sqrt", "square root", {}, plain<sqrt>, is_not_negative, "9", "3"},
    {"cbrt", "cube root", {}, plain<cbrt>, nullptr, "-27", "-3"},
    {"exp", "exponential", {}, plain<exp>, nullptr, "1", "2.718281828459045"},
    {"ln", "natural logarithm", {}, plain<log>, is_positive, "2", "0.6931471805599453"},
    {"log",
     "logarithm",
     {{role::required, "base", "Number", "The base, which must be positive"}},
     logarithm,
     is_positive_or_nan,
     "8",
     "3"},
    {"sin", "sine", {degrees_flag}, of_angle<sin>, nullptr, "1", "0.8414709848078965"},
    {"cos", "cosine", {degrees_flag}, of_angle<cos>, nullptr, "1", "0.5403023058681398"},
    {"tan", "tangent", {degrees_flag}, of_angle<tan>, nullptr, "1", "1.5574077246549023"},
    {"arcsin", "arcsine", {degrees_flag}, to_angle<asin>, is_within_one, "1", "1.5707963267948966"},
    {"arccos", "arccosine", {degrees_flag}, to_angle<acos>, is_within_one, "1", "0"},
    {"arctan", "arctangent", {degrees_flag}, to_angle<atan>, nullptr, "1", "0.7853981633974483"},
    {"sinh", "hyperbolic sine", {}, plain<sinh>, nullptr, "1", "1.1752011936438014"},
    {"cosh", "hyperbolic cosine", {}, plain<cosh>, nullptr, "1", "1.5430806348152437"},
    {"tanh", "hyperbolic tangent", {}, plain<tanh>, nullptr, "1", "0.7615941559557649"},
    {"arcsinh", "inverse hyperbolic sine", {}, plain<asinh>, nullptr, "1", "0.881373587019543"},
    {"arccosh", "inverse hyperbolic cosine", {}, plain<acosh>, is_at_least_one, "1", "0"},
    {"arctanh", "inverse hyperbolic tangent", {}, plain<atanh>, is_within_one, "0", "0"},
};

outcome maths_function::run(const call& made) const {
  maths_options options{made.has_switch("degrees")};
  const array x = made.input();
  if (const item* precision = made.flag("precision")) {
    options.precision = checked_precision(to_integer(*precision), x.dtype(), span_of(*precision));
  }
  if (takes_base()) {
    options.base = checked_base(to_real(made.positional(0)), span_of(made.positional(0)));
  }
  return made.named_input().with(apply(x, options));
}

double checked_base(double base, span at) {
  if (!(base > 0)) refuse(at, "the base of a logarithm must be positive, not {}", base);
  return base;
}

std::int64_t checked_precision(std::int64_t decimals, dtype type, span at) {
  const int most = type == f64 ? 307 : 37;
  if (decimals < -most || decimals > most) {
    refuse(at, "the precision for {} must be from -{} to {}", to_string(type), most, most);
  }
  return decimals;
}

std::optional<array> apply_arithmetic(std::string_view name, const array& a, const operand& b) {
  if (name == "Add") return a + b;
  if (name == "Subtract") return a - b;
  if (name == "Multiply") return a * b;
  if (name == "Divide") return a / b;
  // Nushell floors the rounded quotient: its 1.0 // 0.1 is 10, where `floor_divide` gives 9.
  if (name == "FloorDivide") return floor(a / b);
  if (name == "Modulo") return modulo(a, b);
  if (name == "Pow") return power(a, b);
  return std::nullopt;
}

std::optional<array> apply_comparison(std::string_view name, const array& a, const operand& b) {
  if (name == "LessThan") return a < b;
  if (name == "LessThanOrEqual") return a <= b;
  if (name == "GreaterThan") return a > b;
  if (name == "GreaterThanOrEqual") return a >= b;
  if (name == "Equal") return a == b;
  if (name == "NotEqual") return a != b;
  return std::nullopt;
}

}  // namespace fusile::nu
