#include <algorithm>

#include <fusile/evaluation.hpp>
#include <fusile/views.hpp>

#include "matrices/entries.hpp"
#include "matrices/factorisations.hpp"
#include "matrices/library.hpp"

namespace fusile::matrices {
namespace {

/// For a triangle that is no wider than a panel.
array substitute(const char* call, const array& a, array sides, bool is_upper, bool is_unit) {
  if (has_panel_kernels(sides)) {
    // Read backwards, an upper triangle is a lower one.
    const auto ordered = [&](const array& x, const axes& along) {
      return is_upper ? flip(x, along) : x;
    };
    return ordered(call_panel_kernel(call, graph::routine::substitution,
                                     {ordered(a, {1, 2}), ordered(sides, {1})}, sides.shape(), {},
                                     {is_unit})[0],
                   {1});
  }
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
  if (suits_library(a) && sides.shape()[2] <= INT32_MAX) {
    return call_library(call, graph::routine::triangular_solve, {a, sides},
                        {{sides.shape(), sides.dtype()}}, {is_upper, is_unit})[0];
  }
  const std::int64_t size = sides.shape()[1];
  const std::int64_t width = panel_width(sides);
  if (size <= width) return substitute(call, a, sides, is_upper, is_unit);
  array x = sides;
  for (std::int64_t done = 0; done < size; done += width) {
    const std::int64_t reached = std::min(done + width, size);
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
