#include <fusile/creation.hpp>
#include <fusile/cumulative.hpp>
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

}  // namespace fusile::core
