#include "matrices/equilibrate.hpp"

#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/indexing.hpp>
#include <fusile/joining.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "math/float_format.hpp"
#include "ops/complex.hpp"
#include "ops/composer.hpp"
#include "ops/primitives.hpp"

// Exponents are held as f32, so that zero has one: minus infinity.
namespace fusile::matrices {
namespace {

using graph::value;

/// A matrix stays as it is if the largest elements of its rows and columns are within this factor
/// of each other, and within `moderate_size` of 1.
constexpr double even_spread = 16;
constexpr double moderate_size = 0x1p30;

constexpr int mean_sweeps = 2;

array is_even(const array& a) {
  const array in_rows = max(abs(a), {2});
  const array in_columns = max(abs(a), {1});
  const array greatest = max(in_rows, {1});
  const array least = min(minimum(in_rows, in_columns), {1});
  return greatest <= minimum(least * even_spread, moderate_size) && least >= 1 / moderate_size;
}

/// `a` is not negative.
array exponents_of(const array& a) {
  ops::composer f;
  const value x = f.code().argument(a.dtype());
  const value exponent = math::exponent_as_float(math::decompose(x).exponent);
  return ops::map("solve", f.finish({select(x == 0, -HUGE_VAL, cast(f32, exponent))}), {a}).front();
}

/// `x / 2^exponents`.
array divided(const array& x, const array& exponents) {
  if (is_complex(x.dtype()))
    return ops::by_parts(x, [&](const array& part) { return divided(part, exponents); });
  ops::composer f;
  const graph::values given = f.arguments_like({x, exponents});
  const int limit = 2 * math::format_of(x.dtype()).bias() - 2;
  const value power = cast(integer_type(size_of(x.dtype()), /*is_signed=*/true),
                           math::clamp_magnitude(-given[1], limit));
  return ops::map("solve", f.finish({math::scale(given[0], power)}), {x, exponents}).front();
}

/// The greatest exponent along an axis, or 0 if all the elements are zero.
array greatest(const array& exponents, int axis) {
  const array found = max(exponents, {axis}, keepdims);
  return where(isfinite(found), found, 0);
}

/// The mean exponent of the elements that are not zero, as a whole number.
array typical(const array& exponents, int axis) {
  const array counts = sum(isfinite(exponents).astype(f32), {axis}, keepdims);
  return round(sum(where(isfinite(exponents), exponents, 0), {axis}, keepdims) /
               maximum(counts, 1));
}

/// Three guesses at the scales of the columns, along a new first axis. They suit a matrix whose
/// rows are badly scaled, one whose columns are, and one with both.
array guessed_columns(const array& exponents) {
  const array largest = greatest(exponents, -2);
  const array level = zeros(largest.shape(), f32, exponents.device());
  array means = level;
  for (int sweep = 0; sweep < mean_sweeps; ++sweep) {
    means = typical(exponents - typical(exponents - means, -1), -2);
  }
  return stack({level, largest, means});
}

}  // namespace

equilibration::equilibration(const array& a) {
  const array stays = is_even(a);
  if (all(stays).item<bool>()) return;

  // Each guess leads to a scaling with no element above 2. The best leaves the others largest.
  const array given = exponents_of(abs(a));
  const array rows = greatest(given - guessed_columns(given), -1);
  const array columns = greatest(given - rows, -2);
  const array best =
      argmin(sum(where(isfinite(given), rows + columns, 0), {2, 3}, keepdims), {0}, keepdims);
  const auto chosen = [&](const array& guesses) {
    return squeeze(take_along_axis(guesses, best, 0), 0);
  };

  // Rows may take over what all columns share, which leaves the solutions most room both ways.
  const array of_columns = chosen(columns);
  const array shared = round((max(of_columns, {2}, keepdims) + min(of_columns, {2}, keepdims)) / 2);
  const array is_kept = stays.reshape({-1, 1, 1});
  exponents_ = {where(is_kept, 0, chosen(rows) + shared), where(is_kept, 0, of_columns - shared)};
}

array equilibration::of_matrices(const array& a) const {
  return exponents_ ? divided(a, exponents_->rows + exponents_->columns) : a;
}

array equilibration::of_sides(const array& b) const {
  return exponents_ ? divided(b, exponents_->rows) : b;
}

array equilibration::undone(const array& solutions) const {
  return exponents_ ? divided(solutions, permute_dims(exponents_->columns, {0, 2, 1})) : solutions;
}

}  // namespace fusile::matrices
