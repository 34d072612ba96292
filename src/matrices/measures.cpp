#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/views.hpp>

#include "matrices/checks.hpp"
#include "matrices/factorisations.hpp"

// Determinants and norms.
namespace fusile::linalg {
namespace {

using matrices::batch;

/// A determinant as its sign, and the magnitudes whose product is its own.
struct pivots {
  array sign;
  array sizes;
};

pivots pivots_of(const char* call, const batch& given) {
  const array& a = given.values();
  if (a.size() == 0) return {ones(a.shape()[0], a.dtype(), a.device()), abs(diagonal(a))};
  const auto [triangles, origins] =
      matrices::factorise_and_solve(call, a, matrices::block(a, {}, {0, 0})).first;
  const array inversions = count_nonzero(triu(origins > matrix_transpose(origins)), {1, 2});
  const array found = matrices::finite_matrices(a).or_nan(diagonal(triangles));
  // Many complex signs drift from the unit circle. Adding 0 leaves no zero negative.
  return {sign(prod(sign(found), {1})) * where((inversions & 1) == 0, 1, -1).astype(i8) + 0,
          abs(found)};
}

array as_norms(const batch& given, const array& norms, keep_axes keep) {
  return given.restored(keep == keepdims ? norms.reshape({norms.size(), 1, 1}) : norms);
}

}  // namespace

array det(const array& a) {
  const batch given("det", a, batch::kind::square);
  const auto [its_sign, sizes] = pivots_of("det", given);
  return given.restored(its_sign * prod(sizes, {1}));
}

slogdet_result slogdet(const array& a) {
  const batch given("slogdet", a, batch::kind::square);
  const auto [its_sign, sizes] = pivots_of("slogdet", given);
  return {given.restored(its_sign), given.restored(sum(log(sizes), {1}))};
}

array matrix_norm(const array& a, named_norm kind, keep_axes keep) {
  const char* call = "matrix_norm";
  const batch given(call, a);
  if (kind == frobenius) return as_norms(given, vector_norm(given.values(), {1, 2}), keep);
  return as_norms(given, sum(matrices::svd(call, given, matrices::vectors::none).values, {1}),
                  keep);
}

array matrix_norm(const array& a, double order, keep_axes keep) {
  const char* call = "matrix_norm";
  const batch given(call, a);
  const double kind = std::abs(order);
  if (kind != 1 && kind != 2 && kind != HUGE_VAL) {
    fail("{}: the order is {}, and must be 1, 2, infinity or the negative of one", call, order);
  }
  const array sizes = kind == 2 ? matrices::svd(call, given, matrices::vectors::none).values
                                : sum(abs(given.values()), {kind == 1 ? 1 : 2});
  return as_norms(given, vector_norm(sizes, {1}, order * HUGE_VAL), keep);
}

}  // namespace fusile::linalg
