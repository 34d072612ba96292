#include <algorithm>
#include <ranges>

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/padding.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "matrices/factorisations.hpp"
#include "matrices/library.hpp"

// Householder's QR. Each reflector of the portable form is I - 2 v v^H / (v^H v) for the very v
// that is stored, so it is unitary however v was rounded.
namespace fusile::matrices {
namespace {

array phase(const array& z) { return where(z == 0, 1, sign(z)); }

/// Reflects column `j` onto the diagonal, and leaves below that the vector, whose first element
/// is 1.
array reflect(const array& panel, std::int64_t j) {
  const array rows = expand_dims(arange(panel.shape()[1], panel.device()), 1);
  const array columns = arange(panel.shape()[2], panel.device());
  const array x = where(rows >= j, block(panel, {}, {j, j + 1}), 0);
  const array head = block(panel, {j, j + 1}, {j, j + 1});
  const array image = -phase(head) * vector_norm(x, {1}, keepdims);
  const array v = where(rows == j, 1, where(head == image, 0, x / (head - image)));
  eval(v, image);
  const array shares =
      sum(conj(v) * panel, {1}, keepdims) * (2 / sum(real(conj(v) * v), {1}, keepdims));
  const array reflected =
      where(columns > j, panel - v * shares,
            where((columns == j) & (rows >= j), where(rows == j, image, v), panel));
  eval(reflected);
  return reflected;
}

array factor_panel(const char* call, array panel) {
  if (has_panel_kernels(panel))
    return call_panel_kernel(call, graph::routine::qr_panel, {panel}, panel.shape())[0];
  panel = panel.copy();
  eval(panel);
  for (std::int64_t j = 0; j < panel.shape()[2]; ++j) panel = reflect(panel, j);
  return panel;
}

/// The product of a panel's reflectors, as I - V T V^H.
struct block_reflector {
  block_reflector(const char* call, const array& panel) {
    const std::int64_t width = panel.shape()[2];
    v = tril(panel, -1) + identities(panel, panel.shape()[1], width);
    // The inverse of T is the upper triangle of V^H V, with its diagonal halved.
    const array ones = identities(panel, width, width);
    t = solve_triangular(call, matmul(adjoint(v), v) * (1 - real(ones) / 2), ones,
                         linalg::triangle::upper);
    eval(v, t);
  }

  /// Applies it, or with `factor` as the adjoint of T its adjoint, to `x` from a corner on.
  void apply(const array& factor, array& x, std::int64_t row, std::int64_t column) const {
    const std::vector<subscript> corner{range(), range(row, {}), range(column, {})};
    x.set(corner, x.slice(corner) - matmul(v, matmul(factor, matmul(adjoint(v), x.slice(corner)))));
    eval(x);
  }

  array v;
  array t;
};

/// A matrix whose upper triangle is R, and Q.
std::vector<array> by_reflectors(const char* call, const array& given, std::int64_t inner) {
  // Scaling a column changes no reflector, and keeps sums of squares in range.
  const array units = units_of(call, given, {1});
  array a = given / units;
  eval(a);
  const std::int64_t width = panel_width(a);
  const std::int64_t end = std::min(a.shape()[1], a.shape()[2]);
  std::vector<block_reflector> reflectors;
  for (std::int64_t start = 0; start < end; start += width) {
    const std::int64_t next = std::min(start + width, end);
    const array panel = factor_panel(call, block(a, {start, {}}, {start, next}));
    const block_reflector& made = reflectors.emplace_back(call, panel);
    a.set({range(), range(start, {}), range(start, next)}, panel);
    made.apply(adjoint(made.t), a, start, next);
  }
  array q = identities(a, a.shape()[1], inner);
  for (; !reflectors.empty(); reflectors.pop_back()) {
    const std::int64_t start = (std::ssize(reflectors) - 1) * width;
    reflectors.back().apply(reflectors.back().t, q, start, start);
  }
  return {a * units, q};
}

std::vector<array> by_library(const char* call, const array& a, std::int64_t inner) {
  const shape of_q{a.shape()[0], a.shape()[1], inner};
  return call_library(call, graph::routine::qr, {a}, {{a.shape(), a.dtype()}, {of_q, a.dtype()}});
}

}  // namespace

linalg::qr_result qr(const char* call, const array& a, std::int64_t inner) {
  const shape lengths = a.shape();
  if (a.size() == 0) return {identities(a, lengths[1], inner), block(a, {0, inner}, {})};
  const std::vector<array> made = (suits_library(a) ? by_library : by_reflectors)(call, a, inner);

  // With a positive diagonal, the factors are the same on every device.
  const array pivots = diagonal(made[0]);
  const std::vector<pad_width> margins{{0, 0}, {0, inner - pivots.shape()[1]}};
  const array phases = pad(phase(pivots), margins, 1).copy();
  const array sizes = pad(abs(pivots), margins).copy();
  eval(phases, sizes);
  const array r = triu(block(made[0], {0, inner}, {}) * expand_dims(conj(phases), 2));
  return {made[1] * expand_dims(phases, 1),
          where(eye(inner, lengths[2], boolean, a.device()), expand_dims(sizes, 2), r)};
}

}  // namespace fusile::matrices
