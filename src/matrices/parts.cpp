#include <algorithm>

#include <fusile/elementwise.hpp>
#include <fusile/joining.hpp>
#include <fusile/linalg.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "matrices/checks.hpp"
#include "ops/nodes.hpp"
#include "ops/operands.hpp"

// Diagonals, triangles, and outer and cross products: all index arithmetic.
namespace fusile::core {
namespace {

struct matrix_sizes {
  matrix_sizes(const char* call, const array& x, std::int64_t asked_offset) {
    matrices::check_has_matrices(call, x);
    rows = x.shape()[x.ndim() - 2];
    columns = x.shape()[x.ndim() - 1];
    offset = std::clamp(asked_offset, -rows, columns);
  }

  std::int64_t rows;
  std::int64_t columns;

  /// Of the diagonal, at most just outside the matrix.
  std::int64_t offset;
};

array diagonal_view(const char* call, const array& x, std::int64_t asked_offset) {
  const auto [rows, columns, offset] = matrix_sizes(call, x, asked_offset);
  const std::int64_t first_row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t first_column = std::max<std::int64_t>(offset, 0);
  const std::int64_t length = std::min(rows - first_row, columns - first_column);

  const graph::layout& whole = ops::layout_of(x);
  const std::size_t down = whole.rank() - 2;
  graph::layout line{.offset = whole.offset};
  if (length > 0) {
    line.offset += first_row * whole.strides[down] + first_column * whole.strides[down + 1];
  }
  for (std::size_t axis = 0; axis < down; ++axis) {
    line.push_back(whole.lengths[axis], whole.strides[axis]);
  }
  line.push_back(length, whole.strides[down] + whole.strides[down + 1]);
  return ops::with_layout(x, line);
}

array triangle(const char* call, const array& x, std::int64_t asked_offset, bool is_lower) {
  const auto [rows, columns, offset] = matrix_sizes(call, x, asked_offset);
  if (x.size() == 0) return x;
  // Element (i, j) of this view is rows + j - i.
  graph::layout diagonals{.offset = rows};
  diagonals.push_back(rows, -1);
  diagonals.push_back(columns, 1);
  const array numbered = ops::with_layout(
      ops::add_array(call, x.device(), graph::counter{}, rows + columns, i64), diagonals);
  return where(is_lower ? numbered <= rows + offset : numbered >= rows + offset, x,
               scalar(component_type(x.dtype()), 0));
}

}  // namespace

array diagonal(const array& x, detail::integer offset) {
  return diagonal_view("diagonal", x, offset.value);
}

array trace(const array& x, detail::integer offset) {
  return sum(diagonal_view("trace", x, offset.value), {-1});
}

array tril(const array& x, detail::integer offset) {
  return triangle("tril", x, offset.value, /*is_lower=*/true);
}

array triu(const array& x, detail::integer offset) {
  return triangle("triu", x, offset.value, /*is_lower=*/false);
}

array matrix_transpose(const array& x) {
  matrices::check_has_matrices("matrix_transpose", x);
  return moveaxis(x, -1, -2);
}

array outer(const array& a, const array& b) {
  if (a.ndim() != 1 || b.ndim() != 1) {
    fail("outer: both must be vectors: left is {}, right is {}; reshape them to (-1) first",
         a.shape(), b.shape());
  }
  const dtype type = ops::common_type("outer", a, b);
  return ops::apply("outer", graph::op::multiply, {{expand_dims(a, 1), type}, {b, type}});
}

}  // namespace fusile::core

namespace fusile::linalg {

array cross(const array& a, const array& b, int axis) {
  const char* call = "cross";
  const shape joint = ops::broadcast_shapes(call, a.shape(), b.shape());
  const std::size_t from_end = joint.size() - ops::resolve_axis(call, axis, joint);
  for (const array* x : {&a, &b}) {
    if (x->ndim() < from_end || x->shape()[x->ndim() - from_end] != 3) {
      fail("{}: shapes {} and {} must have 3 elements along axis {}", call, a.shape(), b.shape(),
           axis);
    }
  }
  const auto at = [&](const array& x, int i) {
    return algorithms::slice_axis(x, x.ndim() - from_end, range(i, i + 1));
  };
  const auto minor = [&](int i, int j) { return at(a, i) * at(b, j) - at(a, j) * at(b, i); };
  return concat({minor(1, 2), minor(2, 0), minor(0, 1)}, axis);
}

}  // namespace fusile::linalg
