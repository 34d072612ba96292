#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>

#include "matrices/entries.hpp"
#include "matrices/factorisations.hpp"
#include "matrices/library.hpp"
#include "runtime/device.hpp"

namespace fusile::matrices {
namespace {

/// Finishes column `step`, and takes its share from the later ones.
array eliminate(const char* call, const array& panel, std::int64_t step) {
  entries next;
  const auto old = next.reader(panel);
  const value j = next.number(step);
  const complex_value root = emit(op::sqrt, old(j, j).real);
  const complex_value own = old(next.row, next.column);
  const complex_value finished = choose(next.row == j, root, old(next.row, j) / root);
  const complex_value reduced = own - finished * conj(old(next.column, j) / root);
  return next.finish(
      call, choose(next.column < j, own, choose(next.column == j, finished, reduced)), panel);
}

array factor_panel(const char* call, array panel) {
  if (has_panel_kernels(panel))
    return call_panel_kernel(call, graph::routine::cholesky_panel, {panel}, panel.shape())[0];
  for (std::int64_t step = 0; step < panel.shape()[2]; ++step) panel = eliminate(call, panel, step);
  return panel;
}

cholesky_factor by_library(const char* call, const array& a) {
  // The transpose has the factor U = L^T, and as a column-major matrix it needs no copy.
  const auto turned = [&](const array& x) {
    return a.device().state().facts().factors_lower_triangle ? x : linalg::matrix_transpose(x);
  };
  const std::vector<array> made = call_library(call, graph::routine::cholesky, {turned(a)},
                                               {{a.shape(), a.dtype()}, {a.shape()[0], i32}});
  const array has_failed = arange(1, a.shape()[2] + 1, a.device()) == made[1].reshape({-1, 1});
  return {turned(made[0]), where(has_failed, NAN, real(diagonal(made[0])))};
}

array by_panels(const char* call, const array& a) {
  const std::int64_t width = panel_width(a);
  if (a.shape()[1] <= width) return factor_panel(call, a);
  // Left-looking, so that each panel is written once.
  array lower = zeros(a.shape(), a.dtype(), a.device());
  for (std::int64_t start = 0; start < a.shape()[1]; start += width) {
    const range current(start, start + width);
    const array panel = factor_panel(
        call, block(a, {start, {}}, current) - matmul(block(lower, {start, {}}, {0, start}),
                                                      adjoint(block(lower, current, {0, start}))));
    eval(panel);
    lower.set({range(), range(start, {}), current}, panel);
    eval(lower);
  }
  return lower;
}

}  // namespace

cholesky_factor cholesky(const char* call, const array& a) {
  if (suits_library(a)) return by_library(call, a);
  const array lower = by_panels(call, a);
  return {lower, real(diagonal(lower))};
}

}  // namespace fusile::matrices
