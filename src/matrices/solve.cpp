#include <cmath>
#include <numbers>
#include <random>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/indexing.hpp>
#include <fusile/joining.hpp>
#include <fusile/matrices.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "matrices/checks.hpp"
#include "matrices/equilibrate.hpp"
#include "matrices/lu.hpp"
#include "ops/nodes.hpp"
#include "ops/operands.hpp"
#include "ops/reducers.hpp"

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
double roundoff(dtype type) { return type == f32 ? 0x1p-24 : 0x1p-53; }

/// `count` columns as high as `a`, with a mean of 0 and a variance of 1. They are the same on every
/// call, so that a matrix always gets one verdict.
array random_columns(const array& a, std::int64_t count) {
  const std::int64_t n = a.shape()[1];
  std::mt19937 words(count);
  std::vector<double> numbers(n * count);
  for (double& number : numbers) number = (std::ldexp(words(), -31) - 1) * std::numbers::sqrt3;
  return broadcast_to(asarray(numbers, a.dtype(), a.device()).reshape({n, count}),
                      {a.shape()[0], n, count});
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
array is_singular(const array& a, const lu_factors& factors, const array& probed) {
  const array residuals = random_columns(a, probe_count) - matmul(a, probed);
  const array sizes = vector_norm(probed, {2}, keepdims);
  const double error = roundings_in_element * roundoff(a.dtype());
  const array roundings = matmul(abs(a), sizes * (error / std::sqrt(perturbation_count)));
  const array changes =
      factors.solve(concat({residuals, roundings * random_columns(a, perturbation_count)}, 2));
  const array change = maximum(norms(block(changes, {}, {0, probe_count})),
                               norms(block(changes, {}, {probe_count, {}})));
  return !(change < norms(probed) * fatal_error) && all(isfinite(a), {1, 2});
}

void check_regular(const array& a, const lu_factors& factors, const array& probed,
                   const shape& asked) {
  const array doubtful = is_doubtful(factors, probed);
  if (!any(doubtful).item<bool>()) return;

  const bool is_alone = doubtful.size() == 1;
  const array chosen = is_alone ? arange(1, a.device()) : nonzero(doubtful).front();
  const auto of_chosen = [&](const array& batch) {
    return is_alone ? batch : take(batch, chosen, 0);
  };
  const array singular = is_singular(
      of_chosen(a), {of_chosen(factors.triangles), of_chosen(factors.origins)}, of_chosen(probed));
  if (!any(singular).item<bool>()) return;

  const auto first = chosen.slice({argmax(singular).item<std::int64_t>()}).item<std::int64_t>();
  const array pivots = abs(diagonal(factors.triangles.slice({first})));
  const auto column = argmin(where(isnan(pivots), HUGE_VAL, pivots)).item<std::int64_t>();
  fail("solve: {} of shape {} is singular in {}: column {} depends on those before it, or is zero",
       asked.size() == 2 ? "the matrix" : fmt::format("matrix {} of the batch", first), asked,
       a.dtype(), column);
}

/// Partial pivoting leaves a residual that is small beside the largest terms of all equations.
/// Steps of iterative refinement make it so beside each equation's own, which small unknowns need.
array refined(const array& a, const lu_factors& factors, const array& b, array x) {
  const double allowed = 4 * std::sqrt(a.shape()[1]) * roundoff(a.dtype());
  for (int step = 0; step < max_refinements; ++step) {
    const array residuals = b - matmul(a, x);
    const array is_rough = any(abs(residuals) > matmul(abs(a), abs(x)) * allowed, {1}, keepdims);
    if (!any(is_rough).item<bool>()) break;
    x = where(is_rough, x + factors.solve(residuals), x);
  }
  return x;
}

/// `asked` is the shape of the user's matrices, for errors.
array solve_batch(const array& a, const array& b, const shape& asked) {
  const equilibration scales(a);
  const array scaled = scales.of_matrices(a);
  const array sides = scales.of_sides(b);
  const auto [factors, solutions] =
      factorise_and_solve(scaled, {sides, random_columns(a, probe_count)});
  check_regular(scaled, factors, block(solutions, {}, {-probe_count, {}}), asked);
  const array x = ascontiguousarray(block(solutions, {}, {0, -probe_count}));
  return scales.scales_any() ? scales.undone(refined(scaled, factors, sides, x)) : x;
}

}  // namespace
}  // namespace fusile::matrices

namespace fusile::core {

array solve(const array& a, const array& b) {
  using matrices::followed_by;
  ops::check_same_device("solve", a.device(), b.device());
  matrices::check_has_matrices("solve", a);
  const std::int64_t n = a.shape()[a.ndim() - 1];
  if (a.shape()[a.ndim() - 2] != n) fail("solve: the matrix must be square, not {}", a.shape());
  const array sides = b.ndim() == 1 ? expand_dims(b, 1) : b;
  if (b.ndim() == 0 || sides.shape()[sides.ndim() - 2] != n) {
    fail("solve: a matrix of shape {} needs a right-hand side of {} rows, not shape {}", a.shape(),
         n, b.shape());
  }
  const dtype common = ops::common_type("solve", a, b);
  const dtype type = is_float(common) ? common : f64;
  const shape batch = matrices::common_batch("solve", a.shape(), b.shape());
  const std::int64_t columns = sides.shape()[sides.ndim() - 1];
  const shape lengths = followed_by(batch, b.ndim() == 1 ? shape{n} : shape{n, columns});
  ops::check_shape("solve", lengths);
  if (lengths.elements() == 0) return zeros(lengths, type, a.device());

  const auto prepared = [&](const array& x, std::int64_t width) {
    const array typed = ops::converted("solve", x, ops::accumulator_for(type));
    return broadcast_to(typed, followed_by(batch, {n, width})).reshape({-1, n, width});
  };
  const array solution = matrices::solve_batch(prepared(a, n), prepared(sides, columns), a.shape());
  return solution.astype(type).reshape(lengths);
}

}  // namespace fusile::core
