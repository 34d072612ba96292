#include "math_accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "math/float_format.hpp"

namespace fusile::math::testing {
namespace {

using real = long double;

template <real (*Function)(real)>
real unary(real a, real /*b*/) {
  return Function(a);
}

real exact_logaddexp(real a, real b) {
  return a == b ? a + std::numbers::ln2_v<real> : std::max(a, b) + log1pl(expl(-fabsl(a - b)));
}

real exact_floor_mod(real a, real b) {
  const real left = fmodl(a, b);
  return copysignl(left != 0 && (left < 0) != (b < 0) ? left + b : left, b);
}

constexpr std::array<real_function, 43> functions{{
    {op::divide, [](real a, real b) { return a / b; }, 2.5},
    {op::sqrt, unary<sqrtl>, 2},
    {op::fmod, fmodl, 0},
    {op::ieee_remainder, remainderl, 0},
    {op::floor_mod, exact_floor_mod, 0.501},
    {op::floor, unary<floorl>, 0},
    {op::ceil, unary<ceill>, 0},
    {op::trunc, unary<truncl>, 0},
    {op::round_even, unary<rintl>, 0},
    {op::round_away, unary<roundl>, 0},
    {op::abs, unary<fabsl>, 0},
    {op::copysign, copysignl, 0},
    {op::sign, [](real a, real) { return a == 0          ? 0
                                         : std::isnan(a) ? a
                                                         : copysignl(1, a); }, 0},
    {op::cbrt, unary<cbrtl>},
    {op::hypot, hypotl},
    {op::pow, powl},
    {op::exp, unary<expl>},
    {op::exp2, unary<exp2l>},
    {op::expm1, unary<expm1l>},
    {op::log, unary<logl>},
    {op::log2, unary<log2l>},
    {op::log10, unary<log10l>},
    {op::log1p, unary<log1pl>},
    {op::logaddexp, exact_logaddexp},
    {op::sin, unary<sinl>},
    {op::cos, unary<cosl>},
    {op::tan, unary<tanl>},
    {op::asin, unary<asinl>},
    {op::acos, unary<acosl>},
    {op::atan, unary<atanl>},
    {op::atan2, atan2l},
    {op::sinh, unary<sinhl>},
    {op::cosh, unary<coshl>},
    {op::tanh, unary<tanhl>},
    {op::asinh, unary<asinhl>},
    {op::acosh, unary<acoshl>},
    {op::atanh, unary<atanhl>},
    {op::erf, unary<erfl>},
    {op::erfc, unary<erfcl>},
    {op::fmin, [](real a, real b) { return a == b ? b : fminl(a, b); }, 0},
    {op::fmax, [](real a, real b) { return a == b ? b : fmaxl(a, b); }, 0},
    {op::minimum, [](real a, real b) { return std::isnan(a) ? a : std::min(b, a); }, 0},
    {op::maximum, [](real a, real b) { return std::isnan(a) ? a : std::max(b, a); }, 0},
}};

/// Draws operands where routines are likely to go wrong.
class sampler {
 public:
  explicit sampler(dtype type) : type_(type), format_(format_of(type)) {}

  std::array<scalar, 2> operands(op code) {
    const scalar a = number();
    if (random_() % 2 == 0) return {a, number()};
    if (code != op::pow) return {a, rounded(a.as<double>() * uniform(-4, 4))};
    const double size = std::abs(a.as<double>());
    return {rounded(size), rounded(uniform(-1.2, 1.1) * format_.bias() / std::log2(size))};
  }

 private:
  scalar number() {
    const double sign = random_() % 2 == 0 ? 1 : -1;
    switch (random_() % 9) {
      case 0:
      case 1: return {type_, random_()};
      case 2: return rounded(uniform(-1.5, 1.5));
      case 3: return rounded(uniform(-1.2, 1.2) * format_.bias());
      case 4: return rounded(sign + uniform(-1, 1) * std::exp2(uniform(-format_.fraction_bits, 0)));
      case 5: return rounded(std::round(std::exp2(uniform(0, 26))) * std::numbers::pi / 2);
      case 6: return rounded(sign * std::exp2(uniform(-3, 5)));
      case 7:
        return rounded(sign * std::exp2(uniform(-format_.fraction_bits, 40) - format_.bias()));
      default: return rounded(sign * std::exp2(uniform(-30, 30)));
    }
  }

  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  scalar rounded(double x) const { return scalar(x).astype(type_); }

  dtype type_;
  float_format format_;
  std::mt19937_64 random_;
};

/// The error in steps of `type` at the size of `unit`. Infinity counts as the next power of two.
double error_in_ulps(real got, real expected, real unit, dtype type) {
  if (std::isnan(got) || std::isnan(expected)) {
    return std::isnan(got) && std::isnan(expected) ? 0 : infinity;
  }
  if (std::isinf(expected) || expected == 0) {
    return got == expected && std::signbit(got) == std::signbit(expected) ? 0 : infinity;
  }
  const float_format format = format_of(type);
  const real limit = std::ldexp(2.0L, format.bias());
  const int exponent = std::clamp(std::ilogb(unit), 1 - format.bias(), format.bias());
  const real distance = std::clamp(got, -limit, limit) - std::clamp(expected, -limit, limit);
  return static_cast<double>(std::ldexp(std::abs(distance), format.fraction_bits - exponent));
}

}  // namespace

std::span<const real_function> real_functions() { return functions; }

std::vector<scalar> special_floats(dtype type) {
  const float_format format = format_of(type);
  std::vector<scalar> sizes{{type, 1},
                            {type, format.fraction_mask()},
                            {type, format.fraction_mask() + 1},
                            {type, format.infinity_bits() - 1}};

  // The last two are the f32 and the f64 that come nearest to a multiple of pi/2.
  for (const double size : {0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 0x1p23 + 1, 0x1p52 + 1, infinity,
                            not_a_number, 16367173 * 0x1p72, 6381956970095103 * 0x1p797}) {
    sizes.push_back(scalar(size).astype(type));
  }
  std::vector<scalar> both_signs = sizes;
  for (const scalar size : sizes) both_signs.emplace_back(type, size.bits() | format.sign_mask());
  return both_signs;
}

worst_case measure(const real_function& tested, dtype type, float_mode mode, int samples) {
  interpreter run(single_operation(tested.code, type), mode);
  const bool is_binary = graph::traits(tested.code).arity == 2;
  const bool flushes = mode.flushes && (type == f32 || (type == f64 && mode.has_f64));
  const real smallest_kept = flushes ? std::ldexp(2.0L, -format_of(type).bias()) : 0;

  // These give an operand that a comparison chose. `logaddexp` then adds a term to it, and beside a
  // tiny operand a flushed term would show.
  constexpr std::array choosing{op::minimum, op::maximum, op::fmin, op::fmax};
  real smallest_operand = std::ranges::count(choosing, tested.code) > 0 ? smallest_kept : 0;
  if (tested.code == op::logaddexp) {
    smallest_operand = std::ldexp(smallest_kept, format_of(type).fraction_bits + 1);
  }
  const auto is_flushed = [&](real x) { return x != 0 && std::abs(x) < smallest_operand; };

  // Only these may underflow to zero. The others give even a subnormal result.
  constexpr std::array underflowing{op::divide, op::atan2, op::pow,      op::exp,
                                    op::exp2,   op::erfc,  op::logaddexp};
  const real smallest_result =
      std::ranges::count(underflowing, tested.code) > 0 ? smallest_kept * 1.000001 : 0;

  worst_case worst;
  const auto check = [&](const std::array<scalar, 2>& operands) {
    const auto a = operands[0].as<double>();
    const double b = is_binary ? operands[1].as<double>() : 0;
    const real expected = tested.reference(a * 1.0L, b * 1.0L);
    const auto got = run(operands).as<double>();
    if (is_flushed(a) || is_flushed(b)) return;
    if (std::abs(expected) < smallest_result && expected != 0 && got == 0) return;

    // logaddexp crosses zero by cancellation; see its contract in math/routines.hpp.
    const real term = tested.code == op::logaddexp ? expected - std::max(a, b) : 0;
    const real unit = std::max(std::abs(expected), term);
    const double ulps = error_in_ulps(got, expected, unit, type);
    if (ulps > worst.ulps) worst = {ulps, a, b};
  };

  const std::vector<scalar> specials = special_floats(type);
  for (const scalar a : specials) {
    for (const scalar b : std::span(specials).first(is_binary ? specials.size() : 1)) check({a, b});
  }
  sampler source(type);
  for (int sample = 0; sample < samples; ++sample) check(source.operands(tested.code));
  return worst;
}

}  // namespace fusile::math::testing
