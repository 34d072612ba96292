#pragma once

#include <vector>

#include <fusile/array.hpp>

// Other arrangements of an array's elements. None copies or launches anything: a kernel that reads
// a view does the index arithmetic.
namespace fusile::core {

/// See `array::reshape`.
array reshape(const array& x, const shape& lengths);

/// See `array::slice`.
array slice(const array& x, const std::vector<subscript>& part);

/// Reverses the order of all axes.
array transpose(const array& x);

/// Axis `i` of the result is axis `order[i]` of `x`.
array permute_dims(const array& x, const axes& order);

/// Repeats `x` along new leading axes and along axes of length one.
array broadcast_to(const array& x, const shape& lengths);

/// Reverses the elements along the given axes.
array flip(const array& x, const axes& along = all_axes);
array flip(const array& x, int axis);

/// Drops the given axes, which must have length one; by default, all axes of length one.
array squeeze(const array& x, const axes& dropped = all_axes);
array squeeze(const array& x, int axis);

/// Inserts an axis of length one, which becomes `axis` of the result.
array expand_dims(const array& x, int axis = 0);

/// The opposite of a view: a lazy row-major copy, unless `x` is contiguous and takes up at least an
/// eighth of its buffer.
array ascontiguousarray(const array& x);

/// See `array::copy`.
array copy(const array& x);

}  // namespace fusile::core

namespace fusile {

// Without this, the `copy` on iterators would hide the one on arrays.
using core::copy;

}  // namespace fusile
