#include "matrices/jacobi.hpp"

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/padding.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/writing.hpp"
#include "math/rotation.hpp"
#include "matrices/batch.hpp"
#include "matrices/entries.hpp"
#include "matrices/library.hpp"
#include "ops/complex.hpp"

// Without a kernel for it, a round rotates each row of the upper half with the one half the matrix
// below it, and then moves the rows as the players of a round-robin tournament. After a sweep every
// pair has met, and each row is back in its place.
namespace fusile::matrices {
namespace {

/// Ten are usual, and graded matrices take some thirty.
constexpr int max_sweeps = 100;

struct rotations {
  array sines;
  array versines;
  /// Whether a rotation in this place has mattered in this sweep.
  array mattered;
};

rotations rotations_for(const char* call, const array& rows, std::int64_t measured,
                        const array& mattered) {
  const std::int64_t half = rows.shape()[1] / 2;
  const array upper = block(rows, {0, half}, {0, measured});
  const array lower = block(rows, {half, {}}, {0, measured});
  const auto dot = [](const array& x, const array& y) { return sum(x * conj(y), {2}, keepdims); };
  const ops::columns inputs =
      detail::joined({mattered, real(dot(upper, upper)), real(dot(lower, lower))},
                     ops::parts_of(dot(upper, lower)));
  const scalar noise = math::rotation_noise(component_type(rows.dtype()), measured);
  const ops::columns made =
      algorithms::map_columns(call, inputs, [&](ops::composer& f, const graph::values& given) {
        const math::rotation turn(
            given[1], given[2], complex_value::of(std::span(given).subspan(3)), f.parameter(noise));
        graph::values results{given[0] | turn.matters, turn.versine};
        results.append(turn.sine.parts());
        return results;
      });
  return {ops::from_parts(std::span(made).subspan(2)), made[1], made[0]};
}

array after_round(const char* call, const array& rows, const rotations& turned) {
  entries next;
  const value half = next.number(rows.shape()[1] / 2);
  // The first row stays. The upper half moves down, and the lower half up.
  const value row = next.row;
  const value in_upper = select(row == 1, half, row - 1);
  const value in_lower = select(row == 2 * half - 1, half - 1, row + 1);
  const value from = select((row == 0) | (half == 1), row, select(row < half, in_upper, in_lower));

  const value is_upper = from < half;
  const value pair = select(is_upper, from, from - half);
  const auto old = next.reader(rows);
  const complex_value own = old(from, next.column);
  const complex_value other = old(select(is_upper, from + half, pair), next.column);
  const complex_value sine = next.reader(turned.sines)(pair, pair);
  const complex_value versine = next.reader(turned.versines)(pair, pair);
  return next.finish(call, math::rotated(own, other, choose(is_upper, sine, -conj(sine)), versine),
                     rows);
}

orthogonal_rows after_sweep(const char* call, const array& rows, std::int64_t measured) {
  const std::int64_t count = rows.shape()[1];
  const shape pairs{rows.shape()[0], (count + 1) / 2, 1};
  if (has_panel_kernels(rows)) {
    const std::vector<array> made = call_panel_kernel(
        call, graph::routine::jacobi_sweeps, {rows}, rows.shape(), {{pairs, boolean}},
        {measured, math::rotation_noise(component_type(rows.dtype()), measured)});
    return {made[0], !any(made[1], {1, 2})};
  }
  array even = pad(rows, {{0, 0}, {0, count % 2}, {0, 0}});
  array mattered = full(pairs, false, rows.device());
  eval(even, mattered);
  for (std::int64_t round = 1; round < even.shape()[1]; ++round) {
    const rotations turned = rotations_for(call, even, measured, mattered);
    even = after_round(call, even, turned);
    mattered = turned.mattered;
    eval(even, mattered);
  }
  return {block(even, {0, count}, {}), !any(mattered, {1, 2})};
}

}  // namespace

orthogonal_rows orthogonalised(const char* call, const array& rows, std::int64_t measured) {
  orthogonal_rows found{rows};
  for (int sweep = 0; sweep < max_sweeps; ++sweep) {
    found = after_sweep(call, found.rows, measured);
    if (all(found.converged).item<bool>()) break;
  }
  return found;
}

}  // namespace fusile::matrices
