#include <cmath>
#include <numbers>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/indexing.hpp>
#include <fusile/joining.hpp>
#include <fusile/matrices.hpp>
#include <fusile/random.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "matrices/checks.hpp"
#include "matrices/equilibrate.hpp"
#include "matrices/factorisations.hpp"

// Rounding seldom leaves a singular matrix a pivot of zero, and the size of a pivot tells little.
// So `solve` also solves for a few random right-hand sides, the probes. Their solutions are huge if
// the matrix is nearly singular, and then it is singular if they have no right digit.
namespace fusile::matrices {
namespace {

constexpr std::int64_t probe_count = 2;
constexpr std::int64_t perturbation_count = 8;

/// A matrix whose rough estimate of the relative error is below this needs no closer one. It leaves
/// room for probes that happen to miss the direction in which the matrix is singular.
constexpr double harmless_error = 0x1p-8;
constexpr double fatal_error = 0.5;

/// Elements that were computed are taken to be off by this many roundings.
constexpr double roundings_in_element = 4;

constexpr int max_refinements = 2;

/// The largest relative error of one rounding.
double roundoff(dtype type) { return epsilon(type) / 2; }

/// `count` columns as high as `a`, with a mean of 0 and a variance of 1. They are the same on every
/// call, so that a matrix always gets one verdict.
array random_columns(const array& a, std::int64_t count) {
  const std::int64_t n = a.shape()[1];
  random::philox source(count);
  const array numbers =
      random::uniform(source, {n, count}, -std::numbers::sqrt3, std::numbers::sqrt3, a.device());
  return broadcast_to(numbers.astype(a.dtype()), {a.shape()[0], n, count});
}

array norms(const array& batch) { return vector_norm(batch, {1, 2}); }

/// Whether each matrix could be singular, or has NaN in its factors.
array is_doubtful(const lu_factors& factors, const array& probed) {
  const double rounding = roundoff(probed.dtype()) * std::sqrt(probed.shape()[1]);
  return !(max(abs(factors.triangles), {1, 2}) * norms(probed) * rounding < harmless_error);
}

/// Whether each of the solutions `probed` would change by as much as its own size, either in a step
/// of iterative refinement or if the elements of `a` were rounded otherwise. If `a` is singular, no
/// solution shrinks the residual, so refinement adds the whole solution again.
array is_singular(const char* call, const array& a, const lu_factors& factors,
                  const array& probed) {
  const array residuals = random_columns(a, probe_count) - matmul(a, probed);
  const array sizes = vector_norm(probed, {2}, keepdims);
  const double error = roundings_in_element * roundoff(a.dtype());
  const array roundings = matmul(abs(a), sizes * (error / std::sqrt(perturbation_count)));
  const array changes = factors.solve(
      call, concat({residuals, roundings * random_columns(a, perturbation_count)}, 2));
  const array change = maximum(norms(block(changes, {}, {0, probe_count})),
                               norms(block(changes, {}, {probe_count, {}})));
  return !(change < norms(probed) * fatal_error) && all(isfinite(a), {1, 2});
}

void check_regular(const char* call, const array& a, const lu_factors& factors, const array& probed,
                   const shape& asked) {
  const array doubtful = is_doubtful(factors, probed);
  if (!any(doubtful).item<bool>()) return;

  const bool is_alone = doubtful.size() == 1;
  const array chosen = is_alone ? arange(1, a.device()) : nonzero(doubtful).front();
  const auto of_chosen = [&](const array& batch) {
    return is_alone ? batch : take(batch, chosen, 0);
  };
  const auto place = ops::first_set(
      is_singular(call, of_chosen(a), {of_chosen(factors.triangles), of_chosen(factors.origins)},
                  of_chosen(probed)));
  if (!place) return;

  const auto first = chosen.slice({*place}).item<std::int64_t>();
  const array pivots = abs(diagonal(factors.triangles.slice({first})));
  const auto column = argmin(where(isnan(pivots), HUGE_VAL, pivots)).item<std::int64_t>();
  fail("{}: {} is singular in {}: column {} depends on those before it, or is zero", call,
       name_of_matrix(asked, first), a.dtype(), column);
}

/// Partial pivoting leaves a residual that is small beside the largest terms of all equations.
/// Steps of iterative refinement make it so beside each equation's own, which small unknowns need.
array refined(const char* call, const array& a, const lu_factors& factors, const array& b,
              array x) {
  const double allowed = 4 * std::sqrt(a.shape()[1]) * roundoff(a.dtype());
  for (int step = 0; step < max_refinements; ++step) {
    const array residuals = b - matmul(a, x);
    const array is_rough = any(abs(residuals) > matmul(abs(a), abs(x)) * allowed, {1}, keepdims);
    if (!any(is_rough).item<bool>()) break;
    x = where(is_rough, x + factors.solve(call, residuals), x);
  }
  return x;
}

/// `asked` is the shape of the user's matrices, for errors.
array solve_batch(const char* call, const array& a, const array& b, const shape& asked) {
  const equilibration scales(a);
  const array scaled = scales.of_matrices(a);
  const array sides = scales.of_sides(b);
  const auto [factors, solutions] =
      factorise_and_solve(call, scaled, concat({sides, random_columns(a, probe_count)}, 2));
  check_regular(call, scaled, factors, block(solutions, {}, {-probe_count, {}}), asked);
  const array x = block(solutions, {}, {0, -probe_count});
  return scales.scales_any() ? scales.undone(refined(call, scaled, factors, sides, x)) : x;
}

}  // namespace

array solve(const char* call, const array& a, const array& b) {
  check_square(call, a);
  const linear_system system(call, a, b);
  if (system.is_empty()) return system.zeros();
  return system.restored(solve_batch(call, system.a(), system.b(), a.shape()));
}

}  // namespace fusile::matrices

fusile::array fusile::core::solve(const array& a, const array& b) {
  return matrices::solve("solve", a, b);
}
