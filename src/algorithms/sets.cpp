#include <fusile/creation.hpp>
#include <fusile/cumulative.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/indexing.hpp>
#include <fusile/joining.hpp>
#include <fusile/ordering.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/order.hpp"
#include "algorithms/runs.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"

namespace fusile::core {
namespace {

using namespace algorithms;

/// So many are compared one by one, which the planner unrolls.
constexpr std::int64_t few_candidates = 16;

/// Wider rows take one sort that compares them, in place of one for each column.
constexpr std::int64_t most_sorted_columns = 4;

array dictionary_order(const char* call, const array& rows) {
  array numbers = counting(call, rows.shape()[0], rows.device());
  const std::int64_t width = rows.shape()[1];
  if (rows.size() == 0) return numbers;
  if (width <= most_sorted_columns) return lexsort(unstack(flip(rows, 1), 1));

  const array flat = flattened(rows).copy();
  const traced_function less =
      function_on({numbers, numbers}, [&](composer& f, const values& given) -> values {
        const value count = f.parameter(width);
        const value no = f.code().literal(false);
        const values state = f.code().begin_loop(values{as_type_of(count, 0), no, no});
        f.code().loop_while((state[0] < count) & !(state[1] | state[2]));
        const value a = f.read(flat, given[0] * count + state[0]);
        const value b = f.read(flat, given[1] * count + state[0]);
        f.code().end_loop(values{state[0] + 1, precedes(a, b), precedes(b, a)});
        return {state[1]};
      });
  return ops::sort_by(call, {numbers}, 1, less).front();
}

/// The elements or slices of an array, sorted into runs of equal ones.
class sorted_runs {
 public:
  sorted_runs(const char* call, const array& x, std::optional<int> axis)
      : call_(call),
        source_(axis ? x : flattened(x)),
        axis_(ops::resolve_axis(call, axis.value_or(0), source_.shape())),
        inverse_shape_(axis ? shape(source_.shape()[axis_]) : x.shape()) {
    ops::refuse_complex(call, x.dtype());
    const std::int64_t count = source_.shape()[axis_];
    const array numbers = counting(call, count, x.device());
    if (source_.ndim() == 1) {
      const columns sorted = ops::sort_by_first(call, {source_, numbers.astype(index_type(count))});
      const columns keys{sorted[0]};
      order_ = sorted[1].astype(i64);
      is_first_ = run_starts(call, keys, previous_keys(call, keys));
    } else {
      const array rows =
          move_axis(source_, axis_, 0)
              .reshape({count, replace_axes(x.shape(), axis_, axis_ + 1, {}).elements()});
      order_ = dictionary_order(call, rows);
      const array previous = take_rows(call, rows, previous_keys(call, {order_}).front());
      is_first_ = numbers == 0 || any(take_rows(call, rows, order_) != previous, {1});
    }
    const columns firsts = ops::compact(call, {.payload = {numbers, order_}}, is_first_);
    starts_ = firsts[0];
    indices_ = firsts[1];
  }

  const array& indices() const { return indices_; }
  array distinct() const {
    return gather_along(call_, source_, lay_along(indices_, axis_, source_.ndim()), axis_,
                        reach::within);
  }
  array counts() const { return diff(starts_, 0, 1, {}, full({}, order_.size(), order_.device())); }

  array inverse() const {
    return ops::scatter(call_, zeros_like(order_), order_, cumulative_sum(is_first_) - 1)
        .reshape(inverse_shape_);
  }

 private:
  const char* call_;
  array source_;
  std::size_t axis_;
  shape inverse_shape_;
  array order_;
  array is_first_;
  array starts_;
  array indices_;
};

}  // namespace

// Without an axis, the first two need no indices, and sort only the elements.

array unique_values(const array& x, std::optional<int> axis) {
  const char* call = "unique_values";
  if (axis) return sorted_runs(call, x, axis).distinct();
  const columns sorted = ops::sort_by_first(call, {flattened(x)});
  return ops::compact(call, {.payload = sorted},
                      run_starts(call, sorted, previous_keys(call, sorted)))
      .front();
}

unique_counts_result unique_counts(const array& x, std::optional<int> axis) {
  const char* call = "unique_counts";
  if (axis) {
    const sorted_runs runs(call, x, axis);
    return {runs.distinct(), runs.counts()};
  }
  const array units = ones(x.size(), i64, x.device());
  const columns sorted = ops::sort_by_first(call, {flattened(x)});
  const columns runs = reduce_runs(call, sorted, next_keys(call, sorted), nullptr, {units},
                                   combining(units, op::add));
  return {runs[0], runs[1]};
}

unique_inverse_result unique_inverse(const array& x, std::optional<int> axis) {
  const sorted_runs runs("unique_inverse", x, axis);
  return {runs.distinct(), runs.inverse()};
}

unique_all_result unique_all(const array& x, std::optional<int> axis) {
  const sorted_runs runs("unique_all", x, axis);
  return {runs.distinct(), runs.indices(), runs.inverse(), runs.counts()};
}

array isin(const array& x, const array& candidates, bool invert) {
  const char* call = "isin";
  ops::check_same_device(call, x.device(), candidates.device());
  for (const dtype type : {x.dtype(), candidates.dtype()}) ops::refuse_complex(call, type);
  array found;
  if (candidates.size() <= few_candidates) {
    found = any(x.reshape({x.size(), 1}) == flattened(candidates), {1}).reshape(x.shape());
  } else {
    const array sorted = sort(flattened(candidates));
    found =
        gather_along(call, sorted, flattened(searchsorted(sorted, x)), 0).reshape(x.shape()) == x;
  }
  return invert ? !found : found;
}

}  // namespace fusile::core
