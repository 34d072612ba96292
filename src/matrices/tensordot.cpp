#include <numeric>

#include <fusile/matrices.hpp>
#include <fusile/views.hpp>

#include "matrices/checks.hpp"

namespace fusile::core {
namespace {

constexpr const char* call = "tensordot";

/// An array as a matrix, whose columns are the axes that are summed over.
struct factor {
  factor(const array& x, const axes& chosen) {
    const graph::axis_set is_summed = ops::resolve_axes(call, chosen, x.shape());
    std::vector<std::int64_t> order;
    for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
      if (is_summed[axis]) continue;
      order.push_back(static_cast<std::int64_t>(axis));
      kept.push_back(x.shape()[axis]);
    }
    for (std::size_t i = 0; i < is_summed.count(); ++i) {
      order.push_back(chosen.list() ? (*chosen.list())[i] : static_cast<std::int64_t>(i));
      summed.push_back(x.shape()[ops::resolve_axis(call, order.back(), x.shape())]);
    }
    matrix = permute_dims(x, order).reshape({kept.elements(), summed.elements()});
  }

  shape kept;
  shape summed;
  array matrix;
};

}  // namespace

array tensordot(const array& a, const array& b, const axes& of_a, const axes& of_b) {
  const factor left(a, of_a);
  const factor right(b, of_b);
  if (left.summed != right.summed) {
    fail("{}: the axes to sum over differ: {} of shape {}, and {} of shape {}", call, left.summed,
         a.shape(), right.summed, b.shape());
  }
  return matmul(left.matrix, transpose(right.matrix))
      .reshape(matrices::followed_by(left.kept, right.kept));
}

array tensordot(const array& a, const array& b, int count) {
  if (count < 0 || std::cmp_greater(count, std::min(a.ndim(), b.ndim()))) {
    fail("{}: shapes {} and {} cannot be summed over {} axes", call, a.shape(), b.shape(), count);
  }
  std::vector<int> last(count);
  std::vector<int> first(count);
  std::iota(last.begin(), last.end(), -count);
  std::iota(first.begin(), first.end(), 0);
  return tensordot(a, b, last, first);
}

}  // namespace fusile::core
