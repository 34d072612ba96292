#include <fusile/views.hpp>

#include "base/fail.hpp"
#include "matrices/factorisations.hpp"
#include "ops/checks.hpp"

namespace fusile::linalg {
namespace {

using matrices::batch;
using matrices::vectors;

}  // namespace

array cholesky(const array& a, triangle wanted) {
  const char* call = "cholesky";
  const batch given(call, a, batch::kind::square);
  if (a.size() == 0) return given.restored(given.values());
  const matrices::finite_matrices finite(tril(given.values()));
  const auto [factor, roots] = matrices::cholesky(call, given.values());
  if (const auto place = ops::first_set(finite.or_else(!(roots > 0), false))) {
    const std::int64_t order = *place % given.rows() + 1;
    fail("{}: {} is not positive definite in {}: its first {} rows and columns are not", call,
         given.name_of(*place / given.rows()), factor.dtype(), order);
  }
  const array lower = finite.or_nan(tril(factor));
  return given.restored(wanted == triangle::lower ? lower : matrices::adjoint(lower));
}

qr_result qr(const array& a, mode size) {
  const batch given("qr", a);
  const std::int64_t inner =
      size == mode::complete ? given.rows() : std::min(given.rows(), given.columns());
  const matrices::finite_matrices finite(given.values());
  const auto [q, r] = matrices::qr("qr", given.values(), inner);
  return {given.restored(finite.or_nan(q)), given.restored(finite.or_nan(r))};
}

eigh_result eigh(const array& a) {
  const batch given("eigh", a, batch::kind::square);
  const matrices::spectrum found = matrices::eigh("eigh", given, vectors::reduced);
  return {given.restored(found.values), given.restored(found.left)};
}

array eigvalsh(const array& a) {
  const batch given("eigvalsh", a, batch::kind::square);
  return given.restored(matrices::eigh("eigvalsh", given, vectors::none).values);
}

svd_result svd(const array& a, mode size) {
  const batch given("svd", a);
  const matrices::spectrum found =
      matrices::svd("svd", given, size == mode::complete ? vectors::full : vectors::reduced);
  return {given.restored(found.left), given.restored(found.values),
          given.restored(found.right_adjoint)};
}

array svdvals(const array& a) {
  const batch given("svdvals", a);
  return given.restored(matrices::svd("svdvals", given, vectors::none).values);
}

}  // namespace fusile::linalg
