#include "gpu/matrix_formulas.hpp"

#include "math/rotation.hpp"

namespace fusile::gpu {
namespace {

using graph::op;
using graph::value;
using math::complex_value;

template <class Body>
formula single(const char* name, int arity, Body body) {
  return {name, arity, [body](const numbers& x) { return numbers{body(x)}; }};
}

complex_value real_part(const complex_value& z) { return z.real; }

/// A pivot of zero has only zeros below it.
complex_value multiplier(const numbers& x) {
  const complex_value& pivot = x[1];
  const value is_zero = pivot.is_real() ? pivot.real == 0 : (pivot.real == 0) & (pivot.imag == 0);
  return choose(is_zero, pivot, x[0] / pivot);
}

/// From the head of a column and the square of the norm below it: what the head becomes, the scale
/// that makes the rest of the column the reflector's vector v, and 2 / (v^H v).
numbers reflector(const numbers& x) {
  const complex_value& head = x[0];
  // Smaller squares may have underflowed, and are far below a rounding of the column.
  const value is_negligible = x[1].real < (head.real.type() == f32 ? 1e-30 : 1e-290);
  const value below = select(is_negligible, 0, emit(op::sqrt, x[1].real));
  const value norm = emit(op::hypot, modulus(head), below);
  const value inverse = select(is_negligible, 0, emit(op::divide, 1, modulus(head) + norm));
  const complex_value direction = phase(head, 1);
  return {-direction * complex_value(norm), conj(direction) * complex_value(inverse),
          emit(op::divide, 2, 1 + (below * inverse) * (below * inverse))};
}

numbers rotation(const numbers& x) {
  const math::rotation made(x[0].real, x[1].real, x[2], x[3].real);
  return {made.sine, made.versine, cast(made.versine.type(), made.matters)};
}

numbers rotated(const numbers& x) {
  return {math::rotated(x[0], x[1], x[2], real_part(x[3])),
          math::rotated(x[1], x[0], -conj(x[2]), real_part(x[3]))};
}

}  // namespace

std::vector<formula> formulas_for(graph::routine name) {
  const formula plus = single("plus", 2, [](const numbers& x) { return x[0] + x[1]; });
  const formula times =
      single("times", 2, [](const numbers& x) { return fused_product(x[0], x[1]); });
  const formula minus_product =
      single("minus_product", 3, [](const numbers& x) { return plus_product(x[0], -x[1], x[2]); });
  const formula plus_conjugate_product = single("plus_conjugate_product", 3, [](const numbers& x) {
    return plus_product(x[0], conj(x[1]), x[2]);
  });
  switch (name) {
    case graph::routine::cholesky_panel:
      return {
          minus_product,
          single("over_real", 2, [](const numbers& x) { return x[0] / real_part(x[1]); }),
          single("conjugate_over_real", 2,
                 [](const numbers& x) { return conj(x[0]) / real_part(x[1]); }),
          single("root_of_real", 1, [](const numbers& x) { return emit(op::sqrt, x[0].real); })};
    case graph::routine::substitution:
      return {minus_product, single("quotient", 2, [](const numbers& x) { return x[0] / x[1]; })};
    case graph::routine::lu_panel: return {minus_product, single("multiplier", 2, multiplier)};
    case graph::routine::qr_panel:
      return {plus,
              times,
              minus_product,
              plus_conjugate_product,
              single("minus", 2, [](const numbers& x) { return x[0] - x[1]; }),
              single("share_of", 4,
                     [](const numbers& x) {
                       return plus_product(x[0], conj(x[2]), x[1]) * real_part(x[3]);
                     }),
              {"reflector", 2, reflector}};
    case graph::routine::jacobi_sweeps:
      return {plus, plus_conjugate_product, {"rotation", 4, rotation}, {"rotated", 4, rotated}};
    default: return {plus, times};
  }
}

}  // namespace fusile::gpu
