#include <algorithm>

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/joining.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "matrices/entries.hpp"
#include "matrices/factorisations.hpp"
#include "matrices/library.hpp"

// Blocked LU with partial pivoting.
namespace fusile::matrices {
namespace {

using linalg::diagonal_of;
using linalg::triangle;

/// Swaps the largest of column `step` onto the diagonal, and leaves the multipliers below it. The
/// last column only follows the swap.
array eliminate(const char* call, const array& panel, std::int64_t step) {
  const array below = block(panel, {step, {}}, {step, step + 1});
  entries next;
  const auto old = next.reader(panel);
  const value j = next.number(step);
  const value best = j + next.reader(argmax(abs(below), {1}, keepdims))(j, j).real;
  const value from = select(next.row == j, best, select(next.row == best, j, next.row));

  const complex_value moved = old(from, next.column);
  const complex_value multiplier =
      choose(modulus(old(best, j)) == 0, old(best, j), old(from, j) / old(best, j));
  const complex_value reduced =
      choose(next.column == j, multiplier, moved - multiplier * old(best, next.column));
  const value changes =
      (next.row > j) & (next.column >= j) & (next.column < next.number(panel.shape()[2] - 1));
  return next.finish(call, choose(changes, reduced, moved), panel);
}

/// The LU factors of `columns`, then one more column that says where each row came from.
array factor_panel(const char* call, const array& columns) {
  const shape lengths = columns.shape();
  const array origins = arange(lengths[1], columns.dtype(), columns.device());
  array panel =
      concat({columns, broadcast_to(expand_dims(origins, 1), {lengths[0], lengths[1], 1})}, 2);
  for (std::int64_t step = 0; step < lengths[2]; ++step) panel = eliminate(call, panel, step);
  return panel;
}

/// `rows` in the order that the last column of `panel` gives.
array in_order_of(const char* call, const array& panel, const array& rows) {
  entries next;
  const value origin = next.reader(panel)(next.row, next.number(panel.shape()[2] - 1)).real;
  return next.finish(call, next.reader(rows)(cast(i64, origin), next.column), rows);
}

lu_factors by_library(const char* call, const array& a) {
  const std::vector<array> made = call_library(
      call, graph::routine::lu, {a}, {{a.shape(), a.dtype()}, {{a.shape()[0], a.shape()[1]}, i32}});
  return {made[0], expand_dims(made[1], 2)};
}

}  // namespace

std::pair<lu_factors, array> factorise_and_solve(const char* call, const array& a,
                                                 const std::vector<array>& sides) {
  if (suits_library(a)) {
    const lu_factors factors = by_library(call, a);
    return {factors, sides.empty() ? block(a, {}, {0, 0}) : factors.solve(call, concat(sides, 2))};
  }
  const std::int64_t n = a.shape()[1];
  std::vector<array> parts{a};
  parts.insert(parts.end(), sides.begin(), sides.end());

  // This turns [A | B] into [L and U | Y], where PA = LU and PB = LY.
  array system = concat(parts, 2);
  array origins = broadcast_to(arange(n, a.device()).reshape({n, 1}), {a.shape()[0], n, 1});
  for (std::int64_t start = 0; start < n; start += panel_width) {
    const std::int64_t width = std::min(panel_width, n - start);
    const range current(start, start + width);
    const range later(start + width, {});
    const array panel = factor_panel(call, block(system, {start, {}}, current));
    const array swapped = in_order_of(call, panel, block(system, {start, {}}, {}));
    const array upper =
        solve_triangular(call, block(panel, {0, width}, {0, width}),
                         block(swapped, {0, width}, later), triangle::lower, diagonal_of::ones);
    // With its readers done, `system` is written in place.
    eval(upper);

    origins.set({range(), range(start, {})},
                in_order_of(call, panel, block(origins, {start, {}}, {})));
    system.set({range(), range(start, {}), range(0, start)}, block(swapped, {}, {0, start}));
    system.set({range(), range(start, {}), current}, block(panel, {}, {0, width}));
    system.set({range(), current, later}, upper);
    system.set({range(), later, later}, block(swapped, {width, {}}, later) -
                                            matmul(block(panel, {width, {}}, {0, width}), upper));
    eval(system);
  }
  const array triangles = block(system, {}, {0, n});
  return {{triangles, origins},
          solve_triangular(call, triangles, block(system, {}, {n, {}}), triangle::upper)};
}

array lu_factors::solve(const char* call, const array& sides) const {
  const array halfway = solve_triangular(call, triangles, in_order_of(call, origins, sides),
                                         triangle::lower, diagonal_of::ones);
  return solve_triangular(call, triangles, halfway, triangle::upper);
}

}  // namespace fusile::matrices
