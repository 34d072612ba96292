#pragma once

#include "graph/arithmetic.hpp"

// Complex arithmetic in terms of operations on the parts. Arrays, traced functions, lifted functors
// and the factorisations all use it, so no planner or back end knows of a complex type.
namespace fusile::math {

/// A complex number, or a real one that has no imaginary part at all. Arithmetic on the latter
/// costs what real arithmetic does, and never multiplies an infinity by a zero.
struct complex_value {
  complex_value() = default;
  complex_value(graph::value its_real, graph::value its_imag = {})
      : real(its_real), imag(its_imag) {}

  /// From one value or two.
  static complex_value of(std::span<const graph::value> parts) {
    return {parts[0], parts.size() > 1 ? parts[1] : graph::value()};
  }

  bool is_real() const { return imag.owner == nullptr; }
  graph::values parts() const {
    return is_real() ? graph::values{real} : graph::values{real, imag};
  }

  graph::value real;
  graph::value imag;
};

complex_value operator+(const complex_value& a, const complex_value& b);
complex_value operator-(const complex_value& a, const complex_value& b);
complex_value operator-(const complex_value& z);
complex_value operator*(const complex_value& a, const complex_value& b);

/// `a * b` and `c + a * b`, with multiply-adds that a device may fuse.
complex_value fused_product(const complex_value& a, const complex_value& b);
complex_value plus_product(const complex_value& c, const complex_value& a, const complex_value& b);

/// By Smith's method, so the squares of the parts need not fit their type.
complex_value operator/(const complex_value& a, const complex_value& b);

complex_value conj(const complex_value& z);
graph::value modulus(const complex_value& z);
complex_value choose(graph::value condition, const complex_value& if_true,
                     const complex_value& if_false);

/// `z` over its modulus, or `of_zero`.
complex_value phase(const complex_value& z, double of_zero);

/// `code` on operands of which at least one is complex. The result is real for `abs`, boolean for a
/// test, and null if complex numbers have no such operation. Branch cuts are those of C.
complex_value apply_to_complex(graph::op code, std::span<const complex_value> operands);

}  // namespace fusile::math
