#include <algorithm>

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>

#include "matrices/entries.hpp"
#include "matrices/factorisations.hpp"
#include "matrices/library.hpp"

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

}  // namespace

array cholesky(const char* call, const array& a) {
  if (suits_library(a)) {
    // The transpose has the factor U = L^T, and as a column-major matrix it needs no copy.
    return linalg::matrix_transpose(call_library(call, graph::routine::cholesky,
                                                 {linalg::matrix_transpose(a)},
                                                 {{a.shape(), a.dtype()}})[0]);
  }
  // Left-looking, so that each panel is written once.
  array lower = zeros(a.shape(), a.dtype(), a.device());
  for (std::int64_t start = 0; start < a.shape()[1]; start += panel_width) {
    const range current(start, start + panel_width);
    array panel =
        block(a, {start, {}}, current) -
        matmul(block(lower, {start, {}}, {0, start}), adjoint(block(lower, current, {0, start})));
    for (std::int64_t step = 0; step < panel.shape()[2]; ++step)
      panel = eliminate(call, panel, step);
    eval(panel);
    lower.set({range(), range(start, {}), current}, panel);
    eval(lower);
  }
  return lower;
}

}  // namespace fusile::matrices
