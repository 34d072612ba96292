#include <fusile/mpi/algorithms.hpp>
#include <fusile/mpi/elementwise.hpp>
#include <fusile/mpi/reductions.hpp>

#include "rows.hpp"

namespace fusile::mpi {
namespace {

using namespace detail;
using plain = core::array;

/// `transpose(a)` times `b`, for matrices or vectors of which at least one is sharded.
plain summed_over_rows(const array& a, const array& b) {
  const char* call = "matmul";
  const dtype type = core::matmul(core::transpose(blank_like(a)), blank_like(b)).dtype();
  if (a.ndim() > 2 || b.ndim() > 2) {
    fail(
        "{}: a product over the rows of a sharded array takes matrices and vectors, not shapes {} "
        "and {}",
        call, to_string(a.shape()), to_string(b.shape()));
  }
  const partition& parts = *(a.parts() ? a : b).parts();
  const plain left = rows_as(call, a, parts);
  const plain right = rows_as(call, b, parts);
  if (parts.ranks.size() == 1) return core::matmul(core::transpose(left), right);

  group& ranks = parts.ranks.state();
  const auto product = [&](std::span<const plain> own) {
    return std::vector{core::matmul(core::transpose(own[0]).astype(working_type(type)), own[1])};
  };
  return combine(call, ranks, held_if_failed(ranks, std::vector{left, right}, product),
                 std::vector(ranks.size(), true), [&](const std::vector<plain>& columns) {
                   return core::sum(columns[0], {0}).astype(type);
                 });
}

}  // namespace

transposed::operator core::array() const { return core::transpose(plain(matrix)); }

transposed functions::transpose(const array& x) { return {x}; }

array detail::matmul(const transposed& a, const array& b) {
  if (!a.matrix.parts() && !b.parts()) return array(core::matmul(a, b.local()));
  return array(summed_over_rows(a.matrix, b));
}

array detail::matmul(const array& a, const array& b) {
  const dtype type = core::matmul(blank_like(a), blank_like(b)).dtype();
  if (a.ndim() == 1) return matmul(transposed{a}, b);
  if (!b.parts() && (!a.parts() || b.ndim() <= 2))
    return on_own_rows(a, [&](const plain& own) { return core::matmul(own, b.local()); });
  if (!a.parts() && b.ndim() <= 2) return matmul(transposed{array(core::transpose(a.local()))}, b);
  if (a.ndim() > 2 && a.ndim() == b.ndim() && a.shape()[0] == b.shape()[0]) {
    const shared_partition& parts = (a.parts() ? a : b).parts();
    const plain right = rows_as("matmul", b, *parts);
    return on_own_rows({rows_as("matmul", a, *parts), parts},
                       [&](const plain& own) { return core::matmul(own, right); });
  }
  fail("matmul: each rank would need all of the right factor, {} {}; gather it first",
       to_string(type), to_string(b.shape()));
}

array detail::vecdot(const array& a, const array& b, int axis) {
  const dtype type = core::vecdot(blank_like(a), blank_like(b), axis).dtype();
  return sum(conj(a).astype(working_type(type)) * b, {axis}).astype(type);
}

}  // namespace fusile::mpi
