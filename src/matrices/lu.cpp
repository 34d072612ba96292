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

/// The factors of a panel, with the columns of `sides` eliminated beside it.
lu_factors factor_panel(const char* call, const array& panel, const array& sides) {
  const shape lengths{panel.shape()[0], panel.shape()[1], panel.shape()[2] + sides.shape()[2]};
  const shape one_column{lengths[0], lengths[1], 1};
  if (has_panel_kernels(panel)) {
    const std::vector<array> made =
        call_panel_kernel(call, graph::routine::lu_panel,
                          sides.size() == 0 ? std::vector{panel} : std::vector{panel, sides},
                          lengths, {{one_column, i32}});
    return {made[0], made[1]};
  }
  const array origins = expand_dims(arange(lengths[1], panel.dtype(), panel.device()), 1);
  array all = concat({panel, sides, broadcast_to(origins, one_column)}, 2);
  for (std::int64_t step = 0; step < panel.shape()[2]; ++step) all = eliminate(call, all, step);
  return {block(all, {}, {0, -1}), real(block(all, {}, {-1, {}})).astype(i32)};
}

/// `rows` in the order that the one column of `origins` gives.
array in_order_of(const char* call, const array& origins, const array& rows) {
  entries next;
  const value origin = next.reader(origins)(next.row, next.number(0)).real;
  return next.finish(call, next.reader(rows)(cast(i64, origin), next.column), rows);
}

/// LAPACK swapped each row in turn with that of its pivot, counted from 1. Each row follows those
/// swaps backwards, from the last that could reach it.
array origins_of(const char* call, const array& pivots) {
  entries next;
  const auto pivot_of = next.reader(pivots);
  const value zero = next.number(0);
  graph::builder& code = *zero.owner;
  const graph::values state = code.begin_loop(std::array{next.row, next.row});
  const auto [swap, row] = std::pair(state[0], state[1]);
  code.loop_while(swap >= 0);
  value moved = row;
  // Several swaps on each turn, so that their loads overlap. One before the first changes nothing.
  constexpr int swaps_per_turn = 8;
  for (int back = 0; back < swaps_per_turn; ++back) {
    const value own = swap - back;
    const value pivot = cast(i64, pivot_of(emit(op::maximum, own, 0), zero).real) - 1;
    const value other = select(own < 0, own, pivot);
    moved = select(moved == own, other, select(moved == other, own, moved));
  }
  code.end_loop(std::array{swap - swaps_per_turn, moved});
  return next.finish(call, cast(i32, row), pivots);
}

lu_factors by_library(const char* call, const array& a) {
  const std::vector<array> made = call_library(
      call, graph::routine::lu, {a}, {{a.shape(), a.dtype()}, {{a.shape()[0], a.shape()[1]}, i32}});
  return {made[0], origins_of(call, expand_dims(made[1], 2))};
}

/// Turns [A | B] into [L and U | Y], where PA = LU and PB = LY.
lu_factors by_panels(const char* call, array system) {
  const std::int64_t n = system.shape()[1];
  array origins =
      broadcast_to(arange(n, i32, system.device()).reshape({n, 1}), {system.shape()[0], n, 1});
  for (std::int64_t start = 0; start < n; start += panel_width(system)) {
    const std::int64_t width = std::min(panel_width(system), n - start);
    const range current(start, start + width);
    const range later(start + width, {});
    const auto [panel, moves] =
        factor_panel(call, block(system, {start, {}}, current), block(system, {start, {}}, {0, 0}));
    const array swapped = in_order_of(call, moves, block(system, {start, {}}, {}));
    const array upper =
        solve_triangular(call, block(panel, {0, width}, {}), block(swapped, {0, width}, later),
                         triangle::lower, diagonal_of::ones);
    // With its readers done, `system` is written in place.
    eval(swapped, upper);

    origins.set({range(), range(start, {})},
                in_order_of(call, moves, block(origins, {start, {}}, {})));
    system.set({range(), range(start, {}), range(0, start)}, block(swapped, {}, {0, start}));
    system.set({range(), range(start, {}), current}, panel);
    system.set({range(), current, later}, upper);
    system.set({range(), later, later},
               block(swapped, {width, {}}, later) - matmul(block(panel, {width, {}}, {}), upper));
    eval(system, origins);
  }
  return {system, origins};
}

}  // namespace

std::pair<lu_factors, array> factorise_and_solve(const char* call, const array& a,
                                                 const array& sides) {
  if (suits_library(a)) {
    const lu_factors factors = by_library(call, a);
    return {factors, sides.size() == 0 ? sides : factors.solve(call, sides)};
  }
  const std::int64_t n = a.shape()[1];
  const bool is_one_panel = std::max(n, sides.shape()[2] / 2) <= panel_width(a);
  const auto [system, origins] =
      is_one_panel ? factor_panel(call, a, sides) : by_panels(call, concat({a, sides}, 2));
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
