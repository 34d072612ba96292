#pragma once

#include <fusile/grouping.hpp>
#include <fusile/mpi/array.hpp>

// These follow the functions of the same names on plain arrays. docs/mpi.md says what each sends.
// Where there are several arrays, any may be plain as long as one is sharded.
namespace fusile::mpi {

/// A matrix with its axes swapped, and so cut along its columns. Only `matmul` takes one.
struct transposed {
  /// Throws unless the matrix is whole.
  operator core::array() const;

  array matrix;
};

namespace detail {

array filter(const array& x, const array& mask);
array take(const array& x, const array& indices, std::optional<int> axis);
array scatter_reduce(const array& target, const array& indices, const array& values, reduction how);
array matmul(const array& a, const array& b);
array matmul(const transposed& a, const array& b);
array vecdot(const array& a, const array& b, int axis);
core::histogram_result histogram(
    const array& x, const std::function<core::histogram_result(const core::array&)>& count);
array as_array(const operand& values, const array& like);
inline const array& as_array(const array& values, const array& /*like*/) { return values; }

}  // namespace detail

inline namespace functions {

/// The same rows, shared out evenly.
array rebalance(const array& x);

inline array copy(const array& x) { return x.copy(); }
inline array reshape(const array& x, const shape& lengths) { return x.reshape(lengths); }
inline array slice(const array& x, const std::vector<subscript>& part) { return x.slice(part); }

/// These leave axis 0 where it is, and throw if asked to move it.
array expand_dims(const array& x, int axis);
array squeeze(const array& x, int axis);
array permute_dims(const array& x, const axes& order);
array stack(const std::vector<array>& pieces, int axis);

array flip(const array& x, int axis = 0);
array roll(const array& x, fusile::detail::integer shift, int axis = 0);
array diff(const array& x, int axis = -1, int order = 1);

/// Along axis 0, the result is shared out evenly.
array concat(const std::vector<array>& pieces, int axis = 0);

// Without these, a braced list would suit the functions on plain arrays as well.
inline array concat(std::initializer_list<array> pieces, int axis = 0) {
  return concat(std::vector(pieces), axis);
}
inline array stack(std::initializer_list<array> pieces, int axis) {
  return stack(std::vector(pieces), axis);
}

/// Stable. Along axis 0, the result is shared out evenly whatever the keys.
[[nodiscard]] array sort(const array& x, int axis = -1, bool descending = false);
array argsort(const array& x, int axis = -1, bool descending = false);

/// What is kept stays on its rank; see `rebalance`.
template <detail::any_array Values, detail::any_array Mask>
  requires detail::with_sharded<Values, Mask>
array filter(const Values& x, const Mask& mask) {
  return detail::filter(array(x), array(mask));
}

/// From a sharded `x`, the result is cut as the indices are, or whole if they are.
template <detail::any_array Values, detail::any_array Indices>
  requires detail::with_sharded<Values, Indices>
array take(const Values& x, const Indices& indices, std::optional<int> axis = {}) {
  return detail::take(array(x), array(indices), axis);
}

/// The result is cut as the target is, or whole if that is.
template <detail::any_array Target, detail::any_array Indices, class Values>
  requires detail::with_sharded<Target, Indices, Values>
[[nodiscard]] array scatter_reduce(const Target& target, const Indices& indices,
                                   const Values& values, reduction how) {
  return detail::scatter_reduce(array(target), array(indices),
                                detail::as_array(values, array(target)), how);
}

core::array bincount(const array& x, fusile::detail::integer min_length = 0);
core::array bincount(const array& x, const array& weights, fusile::detail::integer min_length = 0);

histogram_result histogram(const array& x, const core::array& edges);
histogram_result histogram(const array& x, fusile::detail::integer bins = 10);

template <arithmetic Low, arithmetic High>
histogram_result histogram(const array& x, fusile::detail::integer bins, Low low, High high) {
  return detail::histogram(
      x, [&](const core::array& own) { return core::histogram(own, bins, low, high); });
}

/// Of a matrix or a vector.
transposed transpose(const array& x);

/// A sharded `a` times a whole `b` is cut as `a` is, and sends nothing. A product that sums over
/// the rows of a sharded `b` is whole.
template <detail::any_array A, detail::any_array B>
  requires detail::with_sharded<A, B>
array matmul(const A& a, const B& b) {
  return detail::matmul(array(a), array(b));
}

template <detail::any_array B>
core::array matmul(const transposed& a, const B& b) {
  return detail::matmul(a, array(b));
}

inline array matmul(const array& a, const transposed& b) {
  return detail::matmul(a, array(core::array(b)));
}

template <detail::any_array A, detail::any_array B>
  requires detail::with_sharded<A, B>
array vecdot(const A& a, const B& b, int axis = -1) {
  return detail::vecdot(array(a), array(b), axis);
}

}  // namespace functions
}  // namespace fusile::mpi
