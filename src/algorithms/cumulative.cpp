#include <fusile/creation.hpp>
#include <fusile/cumulative.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/totals.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"

namespace fusile::core {
namespace {

using namespace algorithms;

array accumulate(const char* call, op code, const array& x, std::optional<int> axis,
                 std::optional<dtype> type, bool include_initial) {
  if (!axis && x.ndim() > 1) fail("{}: shape {} has several axes; name one", call, x.shape());
  const std::size_t along = ops::resolve_axis(call, axis.value_or(0), x.shape());
  const dtype result = type.value_or(total_type(x.dtype()));
  const graph::reducer fold = fold_for(code, x.dtype(), result);
  const array totals = totals_along(call, lifted(call, x, fold), along, fold).front();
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

}  // namespace fusile::core
