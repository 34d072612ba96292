#include "matrices/jacobi.hpp"

#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/padding.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/writing.hpp"
#include "matrices/batch.hpp"
#include "matrices/entries.hpp"
#include "ops/complex.hpp"

// A round rotates each row of the upper half with the one half the matrix below it, and then moves
// the rows as the players of a round-robin tournament. After a sweep every pair has met, and each
// row is back in its place.
namespace fusile::matrices {
namespace {

/// Ten are usual, and graded matrices take some thirty.
constexpr int max_sweeps = 100;

struct rotations {
  array sines;
  /// One less each cosine, so that a small rotation rounds only the small change that it makes.
  array versines;
  /// Whether a pair that was rotated in this place, in this sweep, was further from orthogonal than
  /// rounding explains.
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
  const double rounding = epsilon(rows.dtype());

  const ops::columns made =
      algorithms::map_columns(call, inputs, [&](ops::composer& f, const graph::values& given) {
        const complex_value overlap = complex_value::of(std::span(given).subspan(3));
        const value size = modulus(overlap);
        const value squared_cosine =
            emit(op::divide, size, given[1]) * emit(op::divide, size, given[2]);
        const value turns = (emit(op::minimum, given[1], given[2]) > rounding * rounding / 256) &
                            (squared_cosine > rounding * rounding / 4);
        const scalar noise =
            rounding * rounding * static_cast<double>(std::max<std::int64_t>(measured, 16));

        const value cotangent =
            emit(op::divide, given[2] - given[1], 2 * size);  // of twice the angle
        const value tangent =
            emit(op::divide, 1,
                 cotangent + emit(op::copysign, emit(op::hypot, cotangent, 1), cotangent));
        const value cosine = emit(op::divide, 1, emit(op::sqrt, 1 + tangent * tangent));
        const value sine = select(turns, tangent * cosine, 0);
        graph::values results{
            given[0] | (turns & (squared_cosine > f.parameter(noise.astype(size.type())))),
            select(turns, emit(op::divide, sine * sine, 1 + cosine), 0)};
        results.append((phase(overlap, 0) * complex_value(sine)).parts());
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
  return next.finish(call, own + (choose(is_upper, -sine, conj(sine)) * other - versine * own),
                     rows);
}

}  // namespace

orthogonal_rows orthogonalised(const char* call, const array& rows, std::int64_t measured) {
  const std::int64_t count = rows.shape()[1];
  array even = pad(rows, {{0, 0}, {0, count % 2}, {0, 0}});
  const std::int64_t players = even.shape()[1];
  array converged;
  for (int sweep = 0; sweep < max_sweeps; ++sweep) {
    array mattered = full({rows.shape()[0], players / 2, 1}, false, rows.device());
    eval(even, mattered);
    for (std::int64_t round = 1; round < players; ++round) {
      const rotations turned = rotations_for(call, even, measured, mattered);
      even = after_round(call, even, turned);
      mattered = turned.mattered;
      eval(even, mattered);
    }
    converged = !any(mattered, {1, 2});
    if (all(converged).item<bool>()) break;
  }
  return {block(even, {0, count}, {}), converged};
}

}  // namespace fusile::matrices
