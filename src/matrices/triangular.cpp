#include <algorithm>

#include <fusile/evaluation.hpp>

#include "matrices/entries.hpp"
#include "matrices/factorisations.hpp"
#include "matrices/library.hpp"

namespace fusile::matrices {
namespace {

/// A launch for each row.
array substitute(const char* call, const array& a, array sides, bool is_upper, bool is_unit) {
  const std::int64_t size = sides.shape()[1];
  for (std::int64_t step = 0; step < size; ++step) {
    entries next;
    const auto triangle = next.reader(a);
    const auto old = next.reader(sides);
    const value j = next.number(is_upper ? size - 1 - step : step);
    const complex_value own = old(next.row, next.column);
    const complex_value known =
        is_unit ? old(j, next.column) : old(j, next.column) / triangle(j, j);
    const value is_open = is_upper ? next.row < j : next.row > j;
    const complex_value other = choose(is_open, own - triangle(next.row, j) * known, own);
    sides = next.finish(call, choose(next.row == j, known, other), sides);
  }
  return sides;
}

}  // namespace

array solve_triangular(const char* call, const array& a, const array& sides, linalg::triangle which,
                       linalg::diagonal_of kind) {
  if (sides.size() == 0) return sides;
  const bool is_upper = which == linalg::triangle::upper;
  const bool is_unit = kind == linalg::diagonal_of::ones;
  if (suits_library(sides)) {
    return call_library(call, graph::routine::triangular_solve, {a, sides},
                        {{sides.shape(), sides.dtype()}}, {is_upper, is_unit})[0];
  }
  const std::int64_t size = sides.shape()[1];
  if (size <= panel_width) return substitute(call, a, sides, is_upper, is_unit);
  array x = sides;
  for (std::int64_t done = 0; done < size; done += panel_width) {
    const std::int64_t reached = std::min(done + panel_width, size);
    const range current = is_upper ? range(size - reached, size - done) : range(done, reached);
    const range open = is_upper ? range(0, size - reached) : range(reached, size);
    const array known =
        substitute(call, block(a, current, current), block(x, current, {}), is_upper, is_unit);
    const array rest = block(x, open, {}) - matmul(block(a, open, current), known);
    eval(known, rest);
    x.set({range(), current}, known);
    x.set({range(), open}, rest);
    eval(x);
  }
  return x;
}

}  // namespace fusile::matrices
