#pragma once

#include <fusile/views.hpp>

#include "ops/composer.hpp"

// The primitives work in row-major order, so an algorithm along an axis first moves it last.
namespace fusile::algorithms {

/// A view of `x` in which axis `from` has become axis `to`.
inline array move_axis(const array& x, std::size_t from, std::size_t to) {
  return moveaxis(x, static_cast<int>(from), static_cast<int>(to));
}

/// A view of a part of one axis.
array slice_axis(const array& x, std::size_t axis, const range& part);

/// A view of the 1-d `x` that broadcasts along all axes but `axis`, of `rank` in all.
array lay_along(const array& x, std::size_t axis, std::size_t rank);

/// `lengths` with its axes from `first` up to `last` replaced by `others`.
shape replace_axes(const shape& lengths, std::size_t first, std::size_t last, const shape& others);

inline array flattened(const array& x) { return x.reshape(x.size()); }

/// Throws unless `x`, which the message calls `name`, is 1-d.
void check_one_axis(const char* call, const char* name, const array& x);

/// Where each line of `x` along `axis` starts in all that `x` is a view of, as i64. That axis has
/// length one.
array line_starts(const char* call, const array& x, std::size_t axis);

/// The element of such a line that lies an i64 number of `steps` from its `start`, and in range.
graph::value read_along(ops::composer& f, const array& x, std::size_t axis, graph::value start,
                        graph::value steps);

/// Whether a position may lie past the end, where it reads the last element.
enum class reach : bool { past_the_end, within };

/// `take_along_axis` at i64 positions that are not negative.
array gather_along(const char* call, const array& x, const array& positions, std::size_t axis,
                   reach known = reach::past_the_end);

/// `gather_along` the first axis, at 1-d integer `rows`.
inline array take_rows(const char* call, const array& x, const array& rows) {
  return gather_along(call, x, lay_along(rows.astype(i64), 0, x.ndim()), 0);
}

}  // namespace fusile::algorithms
