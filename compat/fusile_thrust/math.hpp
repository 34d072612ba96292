#pragma once

#include <cmath>
#include <cstdlib>
#include <type_traits>

// Functors call maths functions with no `std::`, since CUDA declares every overload globally.
// Without these declarations `abs(-0.5f)` would find only C's `abs(int)`. <math.h> would do too,
// but it also declares `lerp`, which many CUDA programs define for themselves.

// NOLINTBEGIN(misc-unused-using-decls, google-global-names-in-headers)
using std::abs, std::fabs, std::fdim, std::fma, std::fmax, std::fmin, std::fmod, std::remainder,
    std::remquo;
using std::acos, std::asin, std::atan, std::atan2, std::cos, std::sin, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::cbrt, std::hypot, std::pow, std::sqrt;
using std::ceil, std::floor, std::llrint, std::llround, std::lrint, std::lround, std::nearbyint,
    std::rint, std::round, std::trunc;
using std::copysign, std::frexp, std::ilogb, std::ldexp, std::logb, std::modf, std::nextafter,
    std::scalbln, std::scalbn;
using std::erf, std::erfc, std::lgamma, std::tgamma;
using std::exp, std::exp2, std::expm1, std::log, std::log10, std::log1p, std::log2;
using std::fpclassify, std::isfinite, std::isinf, std::isnan, std::isnormal, std::signbit;
// NOLINTEND(misc-unused-using-decls, google-global-names-in-headers)

#ifndef __CUDACC__

/// What CUDA adds to them. These take packs, so that any other function of the name wins.
namespace fusile::compat::cuda_math {

template <bool Larger, class A, class B, class T = std::common_type_t<decltype(+A()), B>>
constexpr T extreme_number(A a, B b) {
  const auto first = static_cast<T>(a);
  const auto second = static_cast<T>(b);
  // NOLINTNEXTLINE(misc-redundant-expression): a NaN gives way to the other number.
  return first != first || (Larger ? first < second : second < first) ? second : first;
}

template <class... Ts>
  requires(sizeof...(Ts) == 2 && (std::is_arithmetic_v<Ts> && ...))
constexpr auto min(const Ts&... xs) {
  return extreme_number<false>(xs...);
}

template <class... Ts>
  requires(sizeof...(Ts) == 2 && (std::is_arithmetic_v<Ts> && ...))
constexpr auto max(const Ts&... xs) {
  return extreme_number<true>(xs...);
}

template <class... Ts>
  requires(sizeof...(Ts) == 1 && (std::is_arithmetic_v<Ts> && ...))
auto rsqrt(const Ts&... x) {
  return 1 / std::sqrt(x...);
}

template <class... Ts>
  requires(sizeof...(Ts) == 1 && (std::is_arithmetic_v<Ts> && ...))
float rsqrtf(const Ts&... x) {
  return 1 / std::sqrt(static_cast<float>(x)...);
}

}  // namespace fusile::compat::cuda_math

using namespace fusile::compat::cuda_math;  // NOLINT(google-global-names-in-headers)

#endif
