#include <algorithm>
#include <cmath>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "base/fail.hpp"
#include "graph/arithmetic.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "ops/operands.hpp"
#include "ops/reducers.hpp"

namespace fusile::core {
namespace {

using graph::op;
using graph::value;
using ops::accumulator_for;

/// The checked arguments of one reduction.
class request {
 public:
  request(const char* call, const array& x, const axes& along, keep_axes keep)
      : call_(call), lengths_(x.shape()), axes_(ops::resolve_axes(call, along, lengths_)) {
    const bool keeps = keep == keepdims || along.keep() == keepdims;
    for (std::size_t axis = 0; axis < lengths_.size(); ++axis) {
      (axes_[axis] ? folded_ : kept_).push_back(lengths_[axis]);
      if (keeps || !axes_[axis]) result_.push_back(axes_[axis] ? 1 : lengths_[axis]);
    }
  }

  /// How many elements go into each result.
  double count() const { return static_cast<double>(folded_.elements()); }

  /// A type that holds that number. A GPU takes two instructions for each on 64 bits.
  dtype count_type() const { return count() <= INT32_MAX ? u32 : i64; }

  /// Folds `inputs`. No elements give `of_nothing`, or an error if there is none. Two results are
  /// the parts of a complex one.
  array run(graph::reducer fold, const detail::columns& inputs,
            std::optional<scalar> of_nothing = {}) const {
    const device where = inputs.front().device();
    const dtypes types = fold.finish.result_types();
    const dtype type = types.size() == 1 ? types[0] : result_type(types[0], c64);
    if (folded_.elements() == 0) {
      if (!of_nothing) {
        fail("{}: shape {} has no elements along the reduced axes, so there is no result", call_,
             lengths_);
      }
      return detail::fill(call_, result_, *of_nothing, detail::placement(type, where));
    }

    // A step needs a kept and a folded axis, so the highest rank has no room for the missing one.
    const bool flattens = std::max(kept_.size(), folded_.size()) == max_rank;
    std::vector<graph::view> views;
    views.reserve(inputs.size());
    for (const array& input : inputs) {
      const shape two_axes{kept_.elements(), folded_.elements()};
      views.push_back((flattens ? input.reshape(two_axes) : input).state().values);
    }
    graph::reduction work{std::move(fold), flattens ? graph::axis_set(0b10) : axes_};
    const graph::node_ptr made = ops::add_node(
        call_, where, std::move(work),
        graph::outputs_like(flattens ? kept_.elements() : kept_, types), std::move(views));
    detail::columns parts;
    for (std::size_t output = 0; output < types.size(); ++output) {
      parts.push_back(ops::to_array(
          graph::view::whole(made, output).through(graph::layout::row_major(result_)), where));
    }
    return ops::from_parts(parts);
  }

  /// Each element's row-major position among the folded axes.
  array positions(const device& where) const {
    const graph::layout packed = graph::layout::row_major(folded_);
    graph::layout spread;
    for (std::size_t axis = 0, next = 0; axis < lengths_.size(); ++axis) {
      spread.push_back(lengths_[axis], axes_[axis] ? packed.strides[next++] : 0);
    }
    return ops::with_layout(ops::add_array(call_, where, graph::counter{}, folded_, i64), spread);
  }

  /// Combines the elements of `x` with `code`, in the accumulator for `result`; complex ones part
  /// by part.
  array total(const array& x, op code, scalar identity, dtype result,
              const ops::finisher& finish = {}) const {
    if (is_complex(result)) {
      return ops::by_parts(
          x, [&](const array& part) { return total(part, code, identity, part.dtype(), finish); });
    }
    const scalar start = identity.astype(accumulator_for(result));
    return run(ops::monoid(x.dtype(), code, start, result, finish), {x}, start);
  }

  array extreme(const array& x, bool is_largest, std::optional<scalar> of_nothing = {}) const {
    ops::refuse_complex(call_, x.dtype());
    const dtype type = accumulator_for(x.dtype());
    const op code = type == boolean ? (is_largest ? op::bit_or : op::bit_and)
                                    : (is_largest ? op::maximum : op::minimum);
    const scalar identity = is_largest ? ops::lowest(type) : ops::highest(type);
    return run(ops::monoid(x.dtype(), code, identity, x.dtype()), {x}, of_nothing);
  }

  array extreme_number(const array& x, bool is_largest) const {
    ops::refuse_complex(call_, x.dtype());
    const scalar limit = is_largest ? ops::lowest(x.dtype()) : ops::highest(x.dtype());
    return extreme(is_float(x.dtype()) ? where(isnan(x), limit, x) : x, is_largest, limit);
  }

  array position_of_extreme(const array& x, bool is_largest) const {
    ops::refuse_complex(call_, x.dtype());
    return run(ops::position_of_extreme(x.dtype(), is_largest, count_type()),
               {x, positions(x.device())});
  }

  array count_true(const array& truths) const {
    return run(ops::monoid(boolean, op::add, scalar(count_type(), 0), i64), {truths},
               scalar(i64, 0));
  }

  array spread(const array& x, double correction, bool takes_root, dtype type) const {
    if (is_complex(x.dtype())) {
      const auto of = [&](const array& part) {
        return spread(part, correction, takes_root, part.dtype());
      };
      return takes_root ? hypot(of(real(x)), of(imag(x))) : of(real(x)) + of(imag(x));
    }
    if (!(correction >= 0)) fail("{}: the correction, {}, must be 0 or more", call_, correction);
    const double divisor = count() > correction ? count() - correction : NAN;
    return run(ops::variance(x.dtype(), divisor, takes_root, type), {x});
  }

 private:
  const char* call_;
  shape lengths_;
  graph::axis_set axes_;
  shape kept_;
  shape folded_;
  shape result_;
};

dtype sum_type(const array& x) {
  if (is_float(component_type(x.dtype()))) return x.dtype();
  return is_unsigned_integer(x.dtype()) ? u64 : i64;
}

dtype mean_type(const array& x) { return is_float(x.dtype()) ? x.dtype() : f64; }

/// A fold converts real elements itself.
array as_truths(const array& x) { return is_complex(x.dtype()) ? x.astype(boolean) : x; }

}  // namespace

array sum(const array& x, const axes& along, keep_axes keep) {
  const request asked("sum", x, along, keep);
  return x.dtype() == boolean ? asked.count_true(x) : asked.total(x, op::add, 0, sum_type(x));
}

array prod(const array& x, const axes& along, keep_axes keep) {
  return request("prod", x, along, keep)
      .run(is_complex(x.dtype()) ? ops::complex_total(op::multiply, component_type(x.dtype()))
                                 : ops::total(x.dtype(), op::multiply, sum_type(x)),
           ops::parts_of(x), 1);
}

array mean(const array& x, const axes& along, keep_axes keep) {
  if (is_complex(x.dtype()))
    return ops::by_parts(x, [&](const array& part) { return mean(part, along, keep); });
  const request asked("mean", x, along, keep);
  return asked.run(ops::mean(x.dtype(), asked.count(), mean_type(x)), {x});
}

array var(const array& x, const axes& along, keep_axes keep) { return var(x, along, 0, keep); }

array var(const array& x, const axes& along, double correction, keep_axes keep) {
  return request("var", x, along, keep).spread(x, correction, /*takes_root=*/false, mean_type(x));
}

array stddev(const array& x, const axes& along, keep_axes keep) {
  return stddev(x, along, 0, keep);
}

array stddev(const array& x, const axes& along, double correction, keep_axes keep) {
  return request("stddev", x, along, keep).spread(x, correction, /*takes_root=*/true, mean_type(x));
}

array max(const array& x, const axes& along, keep_axes keep) {
  return request("max", x, along, keep).extreme(x, /*is_largest=*/true);
}

array min(const array& x, const axes& along, keep_axes keep) {
  return request("min", x, along, keep).extreme(x, /*is_largest=*/false);
}

array nanmax(const array& x, const axes& along, keep_axes keep) {
  return request("nanmax", x, along, keep).extreme_number(x, /*is_largest=*/true);
}

array nanmin(const array& x, const axes& along, keep_axes keep) {
  return request("nanmin", x, along, keep).extreme_number(x, /*is_largest=*/false);
}

array argmax(const array& x, const axes& along, keep_axes keep) {
  return request("argmax", x, along, keep).position_of_extreme(x, /*is_largest=*/true);
}

array argmin(const array& x, const axes& along, keep_axes keep) {
  return request("argmin", x, along, keep).position_of_extreme(x, /*is_largest=*/false);
}

array all(const array& x, const axes& along, keep_axes keep) {
  return request("all", x, along, keep).total(as_truths(x), op::bit_and, true, boolean);
}

array any(const array& x, const axes& along, keep_axes keep) {
  return request("any", x, along, keep).total(as_truths(x), op::bit_or, false, boolean);
}

array count_nonzero(const array& x, const axes& along, keep_axes keep) {
  return request("count_nonzero", x, along, keep).count_true(x.astype(boolean));
}

array vecdot(const array& a, const array& b, int axis) {
  // The axis is counted from the end, where broadcasting lines the shapes up.
  const shape joint = a.ndim() >= b.ndim() ? a.shape() : b.shape();
  const std::size_t from_end = joint.size() - ops::resolve_axis("vecdot", axis, joint);
  if (from_end > std::min(a.ndim(), b.ndim()) ||
      a.shape()[a.ndim() - from_end] != b.shape()[b.ndim() - from_end]) {
    fail("vecdot: shapes {} and {} must be equally long along axis {}", a.shape(), b.shape(), axis);
  }
  const dtype type = ops::common_type("vecdot", a, b);
  const dtype working = accumulator_for(type);
  const array products = ops::apply("vecdot", op::multiply, {{conj(a), working}, {b, working}});
  return request("vecdot", products, {axis}, {}).total(products, op::add, 0, type);
}

array vector_norm(const array& x, const axes& along, keep_axes keep) {
  return vector_norm(x, along, 2, keep);
}

array vector_norm(const array& x, const axes& along, double order, keep_axes keep) {
  const request asked("vector_norm", x, along, keep);
  if (std::isnan(order)) fail("vector_norm: the order is nan");
  if (is_complex(x.dtype())) {
    if (order != 2) return vector_norm(abs(x), along, order, keep);
    return hypot(vector_norm(real(x), along, keep), vector_norm(imag(x), along, keep));
  }
  const dtype type = mean_type(x);
  const array size = abs(ops::converted("vector_norm", x, accumulator_for(type)));

  if (order == HUGE_VAL) return asked.total(size, op::maximum, 0, type);
  if (order == -HUGE_VAL) return asked.total(size, op::minimum, HUGE_VAL, type);
  if (order == 0) return asked.total(x.astype(boolean), op::add, 0, type);
  if (order == 1) return asked.total(size, op::add, 0, type);
  if (order == 2) return asked.run(ops::euclidean_norm(x.dtype(), type), {x}, 0);

  const auto root = [&](value total, scalars& parameters) {
    return emit(op::pow, total, ops::parameter_like(total, 1 / order, parameters));
  };
  if (std::abs(order) < 1) return asked.total(pow(size, order), op::add, 0, type, root);

  // Powers could leave the type's range, but not in units of the element that weighs most.
  const array heaviest = vector_norm(size, along, order * HUGE_VAL, keepdims);
  const array unit = where(isfinite(heaviest) && heaviest > 0, heaviest, 1);
  const array in_units = asked.total(pow(size / unit, order), op::add, 0, size.dtype(), root);
  return (in_units * unit.reshape(in_units.shape())).astype(type);
}

}  // namespace fusile::core
