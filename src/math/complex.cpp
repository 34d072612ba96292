#include "math/complex.hpp"

#include <numbers>

#include "math/float_format.hpp"

namespace fusile::math {
namespace {

value quotient(value a, value b) { return emit(op::divide, a, b); }
value imag_or_zero(const complex_value& z) { return z.is_real() ? as_type_of(z.real, 0) : z.imag; }
complex_value like(const complex_value& z, double number) { return as_type_of(z.real, number); }

/// Mirrors in the line of equal parts, which turns each odd circular function into its hyperbolic
/// one and back.
complex_value swapped(const complex_value& z) { return {z.imag, z.real}; }

/// `size * factor`, where a zero factor wins over an infinite size.
value times(value size, value factor) { return select(factor == 0, factor, size * factor); }

complex_value exp(const complex_value& z) {
  // The modulus may overflow where the parts do not.
  const value is_large = z.real > 80;
  const value first = emit(op::exp, select(is_large, z.real * 0.5, z.real));
  const value second = select(is_large, first, 1);
  return {first * emit(op::cos, z.imag) * second,
          times(second, times(first, emit(op::sin, z.imag)))};
}

complex_value expm1(const complex_value& z) {
  const value sine = emit(op::sin, z.imag * 0.5);
  return {emit(op::expm1, z.real) * emit(op::cos, z.imag) - 2 * sine * sine, exp(z).imag};
}

complex_value log(const complex_value& z) {
  const value y = imag_or_zero(z);
  const value large = emit(op::maximum, magnitude(z.real), magnitude(y));
  const value small = emit(op::minimum, magnitude(z.real), magnitude(y));
  const value near_one = emit(op::log1p, (large - 1) * (large + 1) + small * small) * 0.5;
  const value shrink = select(large > 0x1p100, 0.5, as_type_of(y, 1));
  const value elsewhere = emit(op::log, emit(op::hypot, z.real * shrink, y * shrink)) +
                          (1 - shrink) * (2 * std::numbers::ln2);
  return {select((large > 0.6) & (large < 2), near_one, elsewhere), emit(op::atan2, y, z.real)};
}

complex_value log1p(const complex_value& z) {
  const complex_value plain = log(like(z, 1) + z);
  const value near_zero = emit(op::log1p, z.real * (2 + z.real) + z.imag * z.imag) * 0.5;
  return {select(magnitude(z.real) + magnitude(z.imag) < 0.5, near_zero, plain.real), plain.imag};
}

complex_value sqrt(const complex_value& z) {
  const value large =
      emit(op::sqrt, emit(op::hypot, z.real * 0.25, z.imag * 0.25) + magnitude(z.real) * 0.25) *
      std::numbers::sqrt2;
  const value rounded_once = emit(op::sqrt, (modulus(z) + magnitude(z.real)) * 0.5);
  const value root = select(rounded_once < infinity, rounded_once, large);
  const value small =
      select((root == 0) | emit(op::isinf, z.imag), root, quotient(magnitude(z.imag), root * 2));
  return {select(z.real < 0, small, root),
          emit(op::copysign, select(z.real < 0, root, small), z.imag)};
}

complex_value sinh(const complex_value& z) {
  return {emit(op::sinh, z.real) * emit(op::cos, z.imag),
          times(emit(op::cosh, z.real), emit(op::sin, z.imag))};
}

complex_value cosh(const complex_value& z) {
  const value sine = emit(op::sin, z.imag);
  return {emit(op::cosh, z.real) * emit(op::cos, z.imag),
          select(sine == 0, times_sign_of(sine, z.real), emit(op::sinh, z.real) * sine)};
}

/// By Kahan's formula. From a real part of 20 on, the result's is 1 in either precision.
complex_value tanh(const complex_value& z) {
  const value tangent = emit(op::tan, z.imag);
  const value sine = emit(op::sinh, clamp_magnitude(z.real, 20));
  const value secant_squared = 1 + tangent * tangent;
  const value divisor = 1 + secant_squared * sine * sine;
  const value real = quotient(secant_squared * emit(op::sqrt, 1 + sine * sine) * sine, divisor);
  return {select(magnitude(z.real) < 20, real, emit(op::sign, z.real)), quotient(tangent, divisor)};
}

// The inverse functions are Kahan's too. They get their branch cuts from square roots.

complex_value asin(const complex_value& z) {
  const complex_value below = sqrt(like(z, 1) - z);
  const complex_value above = sqrt(like(z, 1) + z);
  return {emit(op::atan2, z.real, (below * above).real),
          emit(op::asinh, (conj(below) * above).imag)};
}

complex_value acos(const complex_value& z) {
  const complex_value below = sqrt(like(z, 1) - z);
  const complex_value above = sqrt(like(z, 1) + z);
  return {2 * emit(op::atan2, below.real, above.real), emit(op::asinh, (conj(above) * below).imag)};
}

complex_value acosh(const complex_value& z) {
  const complex_value below = sqrt(z - like(z, 1));
  const complex_value above = sqrt(z + like(z, 1));
  return {emit(op::asinh, (conj(below) * above).real), 2 * emit(op::atan2, below.imag, above.real)};
}

complex_value atanh(const complex_value& z) {
  const value x = magnitude(z.real);
  const value y_squared = z.imag * z.imag;
  const value size = emit(op::log1p, 4 * quotient(x, (1 - x) * (1 - x) + y_squared)) * 0.25;
  return {times_sign_of(size, z.real),
          emit(op::atan2, z.imag, ((1 - x) * (1 + x) - y_squared) * 0.5) * 0.5};
}

/// Small whole powers are products, so that the square of `i` is exactly -1.
complex_value pow(const complex_value& given, const complex_value& exponent) {
  constexpr int bits = 7;
  const complex_value base(given.real, imag_or_zero(given));
  const value size = magnitude(exponent.real);
  graph::builder& code = *size.owner;
  code.begin_if((imag_or_zero(exponent) == 0) & (size < (1 << bits)) &
                (emit(op::trunc, size) == size));
  complex_value product = like(base, 1);
  complex_value square = base;
  for (int bit = 0; bit < bits; ++bit, square = square * square) {
    product = choose((convert(u32, size) >> bit & 1) != 0, product * square, product);
  }
  const complex_value whole = choose(exponent.real < 0, like(base, 1) / product, product);
  code.begin_else();
  const value vanishes = (base.real == 0) & (base.imag == 0) & (exponent.real > 0);
  const complex_value general = choose(vanishes, like(base, 0), exp(exponent * log(base)));
  return complex_value::of(code.end_if(whole.parts(), general.parts()));
}

}  // namespace

complex_value operator+(const complex_value& a, const complex_value& b) {
  if (a.is_real() || b.is_real()) return {a.real + b.real, a.is_real() ? b.imag : a.imag};
  return {a.real + b.real, a.imag + b.imag};
}

complex_value operator-(const complex_value& a, const complex_value& b) {
  if (b.is_real()) return {a.real - b.real, a.imag};
  return {a.real - b.real, a.is_real() ? -b.imag : a.imag - b.imag};
}

complex_value operator-(const complex_value& z) { return {-z.real, conj(z).imag}; }

complex_value operator*(const complex_value& a, const complex_value& b) {
  if (a.is_real()) return {a.real * b.real, b.is_real() ? value() : a.real * b.imag};
  if (b.is_real()) return b * a;
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

complex_value fused_product(const complex_value& a, const complex_value& b) {
  if (a.is_real() || b.is_real()) return a * b;
  return {mul_add(a.real, b.real, -(a.imag * b.imag)), mul_add(a.real, b.imag, a.imag * b.real)};
}

complex_value plus_product(const complex_value& c, const complex_value& a, const complex_value& b) {
  if (a.is_real() && b.is_real() && c.is_real()) return mul_add(a.real, b.real, c.real);
  if (a.is_real() || b.is_real() || c.is_real()) return c + a * b;
  return {mul_add(a.real, b.real, mul_add(-a.imag, b.imag, c.real)),
          mul_add(a.real, b.imag, mul_add(a.imag, b.real, c.imag))};
}

complex_value operator/(const complex_value& a, const complex_value& b) {
  if (b.is_real()) {
    return {quotient(a.real, b.real), a.is_real() ? value() : quotient(a.imag, b.real)};
  }
  const value is_flat = magnitude(b.real) >= magnitude(b.imag);
  const value large = select(is_flat, b.real, b.imag);
  const value small = select(is_flat, b.imag, b.real);
  const value ratio = select(small == 0, 0, quotient(small, large));
  const complex_value direction(select(is_flat, 1, ratio), -select(is_flat, ratio, 1));
  return a * direction / complex_value(large + small * ratio);
}

complex_value conj(const complex_value& z) { return {z.real, z.is_real() ? value() : -z.imag}; }

value modulus(const complex_value& z) {
  return z.is_real() ? emit(op::abs, z.real) : emit(op::hypot, z.real, z.imag);
}

complex_value choose(value condition, const complex_value& if_true, const complex_value& if_false) {
  const value real = select(condition, if_true.real, if_false.real);
  if (if_true.is_real() && if_false.is_real()) return real;
  return {real, select(condition, imag_or_zero(if_true), imag_or_zero(if_false))};
}

complex_value phase(const complex_value& z, double of_zero) {
  const value size = modulus(z);
  return choose(size == 0, like(z, of_zero), z / complex_value(size));
}

complex_value apply_to_complex(op code, std::span<const complex_value> operands) {
  const complex_value& z = operands.front();
  const complex_value& w = operands.back();
  switch (code) {
    case op::add: return z + w;
    case op::subtract: return z - w;
    case op::multiply: return z * w;
    case op::divide: return z / w;
    case op::negate: return -z;
    case op::pow: return pow(z, w);
    case op::abs: return modulus(z);
    case op::sign: return phase(z, 0);
    case op::round_even: return {emit(code, z.real), emit(code, z.imag)};
    case op::select: return choose(z.real, operands[1], w);
    case op::equal: return (z.real == w.real) & (imag_or_zero(z) == imag_or_zero(w));
    case op::not_equal: return (z.real != w.real) | (imag_or_zero(z) != imag_or_zero(w));
    case op::isfinite: return emit(code, z.real) & emit(code, z.imag);
    case op::isinf:
    case op::isnan: return emit(code, z.real) | emit(code, z.imag);
    case op::sqrt: return sqrt(z);
    case op::exp: return exp(z);
    case op::exp2: return exp(z * like(z, std::numbers::ln2));
    case op::expm1: return expm1(z);
    case op::log: return log(z);
    case op::log2: return log(z) * like(z, std::numbers::log2e);
    case op::log10: return log(z) * like(z, std::numbers::log10e);
    case op::log1p: return log1p(z);
    case op::sinh: return sinh(z);
    case op::cosh: return cosh(z);
    case op::tanh: return tanh(z);
    case op::sin: return swapped(sinh(swapped(z)));
    case op::cos: return cosh({-z.imag, z.real});
    case op::tan: return swapped(tanh(swapped(z)));
    case op::asin: return asin(z);
    case op::acos: return acos(z);
    case op::atan: return swapped(atanh(swapped(z)));
    case op::asinh: return swapped(asin(swapped(z)));
    case op::acosh: return acosh(z);
    case op::atanh: return atanh(z);
    default: return {};
  }
}

}  // namespace fusile::math
