#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/views.hpp>

#include "matrices/checks.hpp"
#include "matrices/factorisations.hpp"

// Inverses of each kind, and solutions by them.
namespace fusile::linalg {
namespace {

using matrices::adjoint;
using matrices::batch;
using matrices::vectors;

/// Which of the descending singular values count as zero. NaN does not.
array are_negligible(const char* call, const array& values, double rtol) {
  if (!(rtol >= 0)) fail("{}: the tolerance, {}, must be 0 or more", call, rtol);
  return values <= values.slice({range(), range(0, 1)}) * rtol;
}

/// The default of the array API standard.
double usual_tolerance(const batch& given) {
  return matrices::epsilon(given.values().dtype()) *
         static_cast<double>(std::max(given.rows(), given.columns()));
}

/// The pseudo-inverse times `sides`, given U^H times them.
array from_projections(const char* call, const matrices::spectrum& found, const array& projections,
                       double rtol) {
  const array dropped = expand_dims(are_negligible(call, found.values, rtol), 2);
  return matmul(adjoint(found.right_adjoint),
                where(dropped, 0, projections / expand_dims(found.values, 2)));
}

array identity_for(const char* call, const array& a) {
  matrices::check_square(call, a);
  return eye(a.shape()[a.ndim() - 1], a.dtype(), a.device());
}

}  // namespace

array solve_triangular(const array& a, const array& b, triangle which, diagonal_of kind) {
  const char* call = "solve_triangular";
  matrices::check_square(call, a);
  const matrices::linear_system system(call, a, b);
  if (system.is_empty()) return system.zeros();
  if (const auto place =
          kind == diagonal_of::matrix ? ops::first_set(diagonal(a) == 0) : std::nullopt) {
    const std::int64_t n = system.a().shape()[1];
    fail("{}: {} is singular: element {} of its diagonal is zero", call,
         matrices::name_of_matrix(a.shape(), *place / n), *place % n);
  }
  return system.restored(matrices::solve_triangular(call, system.a(), system.b(), which, kind));
}

array inv(const array& a) { return matrices::solve("inv", a, identity_for("inv", a)); }

array lstsq(const array& a, const array& b, std::optional<double> rtol) {
  const char* call = "lstsq";
  const matrices::linear_system system(call, a, b);
  if (system.is_empty()) return system.zeros();
  // One matrix with a batch of sides is factorised once.
  const batch given(call, a.ndim() == 2 ? system.a().slice({0}) : system.a());
  // The usual tolerance would drop most of what a million rows of f32 say.
  const auto [fewer, more] = std::minmax({given.rows(), given.columns()});
  const double roundings = std::max(static_cast<double>(fewer), std::sqrt(more));
  const matrices::spectrum found = matrices::svd(call, given, vectors::reduced);
  return system.restored(
      from_projections(call, found, matmul(adjoint(found.left), system.b()),
                       rtol.value_or(matrices::epsilon(system.a().dtype()) * roundings)));
}

array pinv(const array& a, std::optional<double> rtol) {
  const char* call = "pinv";
  const batch given(call, a);
  const matrices::spectrum found = matrices::svd(call, given, vectors::reduced);
  return given.restored(
      from_projections(call, found, adjoint(found.left), rtol.value_or(usual_tolerance(given))));
}

array matrix_rank(const array& a, std::optional<double> rtol) {
  const char* call = "matrix_rank";
  const batch given(call, a);
  const array values = matrices::svd(call, given, vectors::none).values;
  if (const auto number = ops::first_set(any(isnan(values), {1}))) {
    fail("{}: {} holds NaN or an infinity, and so has no rank", call, given.name_of(*number));
  }
  return given.restored(
      count_nonzero(!are_negligible(call, values, rtol.value_or(usual_tolerance(given))), {1}));
}

array matrix_power(const array& a, std::int64_t exponent) {
  const char* call = "matrix_power";
  const array ones = identity_for(call, a);
  if (exponent == 0) return broadcast_to(ones, a.shape()).copy();
  array square = exponent < 0 ? matrices::solve(call, a, ones) : a;
  std::optional<array> product;
  const auto bits = static_cast<std::uint64_t>(exponent);
  for (std::uint64_t left = exponent < 0 ? -bits : bits;; square = matmul(square, square)) {
    if (left % 2 == 1) product = product ? matmul(*product, square) : square;
    left /= 2;
    if (left == 0 && product) return *product;
  }
}

}  // namespace fusile::linalg
