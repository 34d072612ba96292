#include <fusile/creation.hpp>
#include <fusile/indexing.hpp>
#include <fusile/joining.hpp>
#include <fusile/ordering.hpp>
#include <fusile/views.hpp>

#include "base/fail.hpp"
#include "matrices/factorisations.hpp"
#include "matrices/jacobi.hpp"
#include "matrices/library.hpp"
#include "ops/checks.hpp"

// Eigenvalues and singular values. The portable forms of both rest on one-sided Jacobi.
namespace fusile::matrices {
namespace {

/// A little above the largest magnitude of an eigenvalue, from the norm of the eighth power.
array spectral_bound(const array& h) {
  const array size = maximum(vector_norm(h, {1, 2}, keepdims), 1);
  array power = h / size;
  for (int squaring = 0; squaring < 3; ++squaring) power = matmul(power, power);
  return maximum(size * pow(vector_norm(power, {1, 2}, keepdims), 1.0 / 8), 1);
}

/// A shift makes the matrix positive definite, and then its singular vectors are its eigenvectors.
spectrum eigh_by_jacobi(const char* call, const array& a) {
  const std::int64_t n = a.shape()[1];
  const array ones = real(identities(a, n, n));
  const array given = tril(a, -1) + adjoint(tril(a, -1)) + where(ones, real(a), 0);
  const array units = units_of(call, given, {1, 2});
  const array h = given / units;
  const auto [rows, converged] = orthogonalised(call, h + ones * (1.25 * spectral_bound(h)), n);
  const array columns = adjoint(rows / vector_norm(rows, {2}, keepdims));
  const array values = real(vecdot(columns, matmul(h, columns), 1));
  const array order = argsort(values);
  return {take_along_axis(values, order) * squeeze(units, 2), converged,
          take_along_axis(columns, expand_dims(order, 1))};
}

/// For a tall A = QR, rotations G take R to S V^H, and so U is Q G^H.
spectrum svd_by_jacobi(const char* call, const array& a, vectors wanted) {
  const std::int64_t m = a.shape()[1];
  const std::int64_t n = a.shape()[2];
  const array units = units_of(call, a, {1, 2});
  const auto [q, tall] = qr(call, a / units, wanted == vectors::full ? m : n);
  const array r = block(tall, {0, n}, {});
  const auto [rows, converged] =
      orthogonalised(call, wanted == vectors::none ? r : concat({r, identities(r, n, n)}, 2), n);
  const array lengths = vector_norm(block(rows, {}, {0, n}), {2});
  const array order = argsort(lengths, -1, /*descending=*/true);
  const array values = take_along_axis(lengths, order) * squeeze(units, 2);
  if (wanted == vectors::none) return {values, converged};

  const array sorted = take_along_axis(rows, expand_dims(order, 2), 1);
  const array u = concat(
      {matmul(block(q, {}, {0, n}), adjoint(block(sorted, {}, {n, {}}))), block(q, {}, {n, {}})},
      2);
  // Dividing by the lengths would not give orthonormal vectors for the rows that vanished.
  return {values, converged, u, adjoint(qr(call, adjoint(block(sorted, {}, {0, n})), n).q)};
}

/// The shapes of the vectors, on the left and on the right.
std::array<shape, 2> vector_shapes(const array& a, vectors wanted) {
  const shape lengths = a.shape();
  const std::int64_t fewer = std::min(lengths[1], lengths[2]);
  return {shape{lengths[0], lengths[1], wanted == vectors::full ? lengths[1] : fewer},
          shape{lengths[0], wanted == vectors::full ? lengths[2] : fewer, lengths[2]}};
}

spectrum by_library(const char* call, graph::routine name, const array& a, vectors wanted) {
  const shape lengths = a.shape();
  std::vector<graph::output> outputs{
      {{lengths[0], std::min(lengths[1], lengths[2])}, component_type(a.dtype())},
      {lengths[0], i32}};
  if (wanted != vectors::none) {
    for (const shape& side : vector_shapes(a, wanted)) outputs.push_back({side, a.dtype()});
    if (name == graph::routine::eigh) outputs.pop_back();
  }
  std::vector<array> made = call_library(call, name, {a}, outputs);
  made.resize(4);
  return {made[0], made[1] == 0, made[2], made[3]};
}

spectrum decomposed(const char* call, graph::routine name, const array& a, vectors wanted) {
  if (a.shape()[1] < a.shape()[2]) {
    spectrum turned = decomposed(call, name, adjoint(a), wanted);
    if (wanted == vectors::none) return turned;
    return {turned.values, turned.converged, adjoint(turned.right_adjoint), adjoint(turned.left)};
  }
  if (suits_library(a, /*iterates=*/true)) return by_library(call, name, a, wanted);
  return name == graph::routine::svd ? svd_by_jacobi(call, a, wanted) : eigh_by_jacobi(call, a);
}

spectrum checked(const char* call, graph::routine name, const batch& given, const array& a,
                 vectors wanted) {
  if (a.size() == 0) {
    const auto [left, right] = vector_shapes(a, wanted);
    return {zeros({left[0], std::min(given.rows(), given.columns())}, component_type(a.dtype()),
                  a.device()),
            {},
            identities(a, left[1], left[2]),
            identities(a, right[1], right[2])};
  }
  const finite_matrices finite(a);
  spectrum found = decomposed(call, name, finite.or_else(a, 0), wanted);
  if (const auto number = ops::first_set(!found.converged)) {
    fail("{}: the iteration for {} did not converge", call, given.name_of(*number));
  }
  found.values = finite.or_nan(found.values);
  if (wanted == vectors::none) return found;
  found.left = finite.or_nan(found.left);
  if (name == graph::routine::svd) found.right_adjoint = finite.or_nan(found.right_adjoint);
  return found;
}

}  // namespace

spectrum eigh(const char* call, const batch& given, vectors wanted) {
  return checked(call, graph::routine::eigh, given, tril(given.values()), wanted);
}

spectrum svd(const char* call, const batch& given, vectors wanted) {
  return checked(call, graph::routine::svd, given, given.values(), wanted);
}

}  // namespace fusile::matrices
