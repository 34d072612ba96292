#include <fusile/creation.hpp>
#include <fusile/cumulative.hpp>
#include <fusile/joining.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/totals.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"

namespace fusile::core {
namespace {

using namespace algorithms;

array accumulate(const char* call, op code, const array& x, std::optional<int> axis,
                 std::optional<dtype> type, bool include_initial) {
  if (!axis && x.ndim() > 1) fail("{}: shape {} has several axes; name one", call, x.shape());
  const std::size_t along = ops::resolve_axis(call, axis.value_or(0), x.shape());
  const dtype result = type.value_or(total_type(x.dtype()));
  const array terms =
      is_complex(result) || is_complex(x.dtype()) ? ops::converted(call, x, result) : x;
  const graph::reducer fold = fold_for(code, terms.dtype(), result);
  const array totals = ops::from_parts(totals_along(call, lifted(call, terms, fold), along, fold));
  if (!include_initial) return ascontiguousarray(totals);

  shape lengths = x.shape();
  ++lengths[along];
  array padded =
      detail::fill(call, lengths, code == op::add ? 0 : 1, detail::placement(result, x.device()));
  padded.set(joined(std::vector<subscript>(along, range()), {range(1, {})}), totals);
  return padded;
}

}  // namespace

array cumulative_sum(const array& x, std::optional<int> axis, std::optional<dtype> type,
                     bool include_initial) {
  return accumulate("cumulative_sum", op::add, x, axis, type, include_initial);
}

array cumulative_prod(const array& x, std::optional<int> axis, std::optional<dtype> type,
                      bool include_initial) {
  return accumulate("cumulative_prod", op::multiply, x, axis, type, include_initial);
}

array cumulative_max(const array& x, std::optional<int> axis) {
  ops::refuse_complex("cumulative_max", x.dtype());
  return accumulate("cumulative_max", op::maximum, x, axis, x.dtype(), /*include_initial=*/false);
}

array cumulative_min(const array& x, std::optional<int> axis) {
  ops::refuse_complex("cumulative_min", x.dtype());
  return accumulate("cumulative_min", op::minimum, x, axis, x.dtype(), /*include_initial=*/false);
}

array diff(const array& x, int axis, int order, const std::optional<array>& prepend,
           const std::optional<array>& append) {
  const std::size_t along = ops::resolve_axis("diff", axis, x.shape());
  if (order < 0) fail("diff: the order, {}, is negative", order);
  const auto as_edge = [&](const array& end) {
    return end.ndim() == 0 ? broadcast_to(end, replace_axes(x.shape(), along, along + 1, 1)) : end;
  };
  std::vector<array> pieces{x};
  if (prepend) pieces.insert(pieces.begin(), as_edge(*prepend));
  if (append) pieces.push_back(as_edge(*append));
  array left = pieces.size() > 1 ? concat(pieces, axis) : x;
  for (int turn = 0; turn < order && left.shape()[along] > 0; ++turn) {
    const array later = slice_axis(left, along, range(1, {}));
    const array earlier = slice_axis(left, along, range(0, -1));
    left = left.dtype() == boolean ? later != earlier : later - earlier;
  }
  return left;
}

}  // namespace fusile::core
