#include "matrices/lu.hpp"

#include <algorithm>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/joining.hpp>
#include <fusile/matrices.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "graph/arithmetic.hpp"
#include "ops/composer.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"

// Every position is a launch parameter, so a few kernels serve all sizes.
namespace fusile::matrices {
namespace {

using graph::op;
using graph::value;

/// The columns that are eliminated one by one before a product updates the rest.
constexpr std::int64_t panel_width = 32;

/// Writes each element of a new array as a function of its row and column.
struct entries {
  ops::composer function;
  value matrix = function.code().argument(i64);
  value row = function.code().argument(i64);
  value column = function.code().argument(i64);

  value number(std::int64_t given) { return function.parameter(given); }

  /// A function from a row and a column to that element of the same matrix of `x`.
  auto reader(const array& x) {
    const graph::view& part = x.state().values;
    const array all = ops::to_array(graph::view::whole(part.source, part.output), x.device());
    const value first = number(part.map.offset) + matrix * number(part.map.strides[0]);
    const value down = number(part.map.strides[1]);
    const value across = number(part.map.strides[2]);
    return [this, first, down, across, flat = all.reshape(all.size())](value i, value j) {
      return function.read(flat, first + i * down + j * across);
    };
  }

  /// The array of `result`, with the shape and device of `like`.
  array finish(value result, const array& like) {
    ops::columns coordinates;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      shape line{1, 1, 1};
      line[axis] = like.shape()[axis];
      coordinates.push_back(ops::add_array("solve", like.device(), graph::counter{}, line, i64));
    }
    return ops::map("solve", function.finish({result}), coordinates).front();
  }
};

/// Swaps the largest of column `step` onto the diagonal, and leaves the multipliers below it. The
/// last column only follows the swap.
array eliminate(const array& panel, std::int64_t step) {
  const array below = block(panel, {step, {}}, {step, step + 1});
  entries next;
  const auto old = next.reader(panel);
  const value j = next.number(step);
  const value best = j + next.reader(argmax(abs(below), {1}, keepdims))(j, j);
  const value from = select(next.row == j, best, select(next.row == best, j, next.row));

  const value moved = old(from, next.column);
  const value multiplier = emit(op::divide, old(from, j), old(best, j));
  const value reduced =
      select(next.column == j, multiplier, moved - multiplier * old(best, next.column));
  const value changes =
      (next.row > j) & (next.column >= j) & (next.column < next.number(panel.shape()[2] - 1));
  return next.finish(select(changes, reduced, moved), panel);
}

/// The LU factors of `columns`, then one more column that says where each row came from.
array factor_panel(const array& columns) {
  const shape lengths = columns.shape();
  const array origins = arange(lengths[1], columns.dtype(), columns.device());
  array panel =
      concat({columns, broadcast_to(expand_dims(origins, 1), {lengths[0], lengths[1], 1})}, 2);
  for (std::int64_t step = 0; step < lengths[2]; ++step) panel = eliminate(panel, step);
  return panel;
}

/// `rows` in the order that the last column of `panel` gives.
array in_order_of(const array& panel, const array& rows) {
  entries next;
  const value origin = next.reader(panel)(next.row, next.number(panel.shape()[2] - 1));
  return next.finish(next.reader(rows)(cast(i64, origin), next.column), rows);
}

enum class factor : bool { unit_lower, upper };

/// Solves for `sides` with one triangle of the square at the start of `factors`.
array substitute(const array& factors, factor which, array sides) {
  const std::int64_t size = sides.shape()[1];
  const bool is_upper = which == factor::upper;
  for (std::int64_t step = 0; step < size; ++step) {
    entries next;
    const auto triangle = next.reader(factors);
    const auto old = next.reader(sides);
    const value j = next.number(is_upper ? size - 1 - step : step);
    const value own = old(next.row, next.column);
    const value known =
        is_upper ? emit(op::divide, old(j, next.column), triangle(j, j)) : old(j, next.column);
    const value is_open = is_upper ? next.row < j : next.row > j;
    const value other = select(is_open, own - triangle(next.row, j) * known, own);
    sides = next.finish(select(next.row == j, known, other), sides);
  }
  return sides;
}

/// Solves for `sides` with one triangle of `factors`, a panel at a time.
array substitute_in_panels(const array& factors, factor which, array sides) {
  const std::int64_t size = sides.shape()[1];
  const bool is_upper = which == factor::upper;
  for (std::int64_t done = 0; done < size; done += panel_width) {
    const std::int64_t reached = std::min(done + panel_width, size);
    const range current = is_upper ? range(size - reached, size - done) : range(done, reached);
    const range open = is_upper ? range(0, size - reached) : range(reached, size);
    const array known =
        substitute(block(factors, current, current), which, block(sides, current, {}));
    const array rest = block(sides, open, {}) - matmul(block(factors, open, current), known);
    eval(known, rest);
    sides.set({range(), current}, known);
    sides.set({range(), open}, rest);
    eval(sides);
  }
  return sides;
}

}  // namespace

std::pair<lu_factors, array> factorise_and_solve(const array& a, const std::vector<array>& sides) {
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
    const array panel = factor_panel(block(system, {start, {}}, current));
    const array swapped = in_order_of(panel, block(system, {start, {}}, {}));
    const array upper = substitute(panel, factor::unit_lower, block(swapped, {0, width}, later));
    // With its readers done, `system` is written in place.
    eval(upper);

    origins.set({range(), range(start, {})}, in_order_of(panel, block(origins, {start, {}}, {})));
    system.set({range(), range(start, {}), range(0, start)}, block(swapped, {}, {0, start}));
    system.set({range(), range(start, {}), current}, block(panel, {}, {0, width}));
    system.set({range(), current, later}, upper);
    system.set({range(), later, later}, block(swapped, {width, {}}, later) -
                                            matmul(block(panel, {width, {}}, {0, width}), upper));
    eval(system);
  }
  const array triangles = block(system, {}, {0, n});
  return {{triangles, origins},
          substitute_in_panels(triangles, factor::upper, block(system, {}, {n, {}}))};
}

array lu_factors::solve(const array& sides) const {
  const array halfway =
      substitute_in_panels(triangles, factor::unit_lower, in_order_of(origins, sides));
  return substitute_in_panels(triangles, factor::upper, halfway);
}

}  // namespace fusile::matrices
