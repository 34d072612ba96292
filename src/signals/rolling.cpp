#include <fusile/rolling.hpp>

#include <cmath>

#include <fusile/creation.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/totals.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "ops/reducers.hpp"
#include "signals/rolling_median.hpp"

namespace fusile::rolling {
namespace {

using namespace algorithms;

/// Up to this length, folding each window by itself is faster than two scans.
constexpr std::int64_t longest_direct_window = 16;

/// The checked arguments of one call.
class request {
 public:
  request(const char* call, const array& x, std::int64_t window, int axis)
      : call_(call), x_(x), window_(window), axis_(ops::resolve_axis(call, axis, x.shape())) {
    ops::refuse_complex(call, x.dtype());
    if (window < 1 || window > x.shape()[axis_]) {
      fail("{}: the window is {}, and must be from 1 to the length of axis {} of shape {}", call,
           window, axis, x.shape());
    }
  }

  dtype mean_type() const { return is_float(x_.dtype()) ? x_.dtype() : f64; }

  array fold(const graph::reducer& how) const {
    return window_ <= longest_direct_window ? each_by_itself(how) : by_two_scans(how);
  }

  array spread(double correction, bool takes_root) const {
    if (!(correction >= 0)) fail("{}: the correction, {}, must be 0 or more", call_, correction);
    const double divisor = static_cast<double>(window_) - correction;
    return fold(ops::variance(x_.dtype(), divisor > 0 ? divisor : NAN, takes_root, mean_type()));
  }

  /// The lines lie end to end, and the windows across two of them are dropped.
  array median() const {
    if (x_.size() == 0) return zeros(result_shape(), mean_type(), x_.device());
    const array lines = move_axis(x_, axis_, x_.ndim() - 1);
    graph::layout wanted = graph::layout::row_major(lines.shape());
    wanted.lengths[x_.ndim() - 1] = count();
    if (count() == 1) wanted.strides[x_.ndim() - 1] = 0;
    const array all = signals::medians_of_windows(call_, flattened(lines), window_, mean_type());
    return ascontiguousarray(move_axis(ops::with_layout(all.copy(), wanted), x_.ndim() - 1, axis_));
  }

 private:
  std::int64_t count() const { return x_.shape()[axis_] - window_ + 1; }
  shape result_shape() const { return replace_axes(x_.shape(), axis_, axis_ + 1, count()); }
  array part(const array& of, std::int64_t first, std::int64_t length) const {
    return slice_axis(of, axis_, range(first, first + length));
  }

  array each_by_itself(const graph::reducer& how) const {
    columns shifted;
    for (std::int64_t first = 0; first < window_; ++first)
      shifted.push_back(part(x_, first, count()));
    return finished(how, shifted, [&](composer& f, const values& given) {
      values total = f.code().inline_function(how.lift, part_of(given, 0, 1));
      for (std::size_t i = 1; i < given.size(); ++i) {
        total = f.code().inline_function(
            how.combine, joined(total, f.code().inline_function(how.lift, part_of(given, i, 1))));
      }
      return total;
    });
  }

  /// The method of van Herk, Gil and Werman. With the axis cut into blocks of a window's length,
  /// each window is the end of one block and the start of the next. Nothing is ever subtracted.
  array by_two_scans(const graph::reducer& how) const {
    const std::int64_t blocks = (count() - 1) / window_ + 1;
    const array places = counting(call_, blocks * window_, x_.device());
    const array starts = places.astype(index_type(places.size())) % window_ == 0;
    const std::vector<std::size_t> along{axis_};

    columns states =
        totals_along(call_, lifted(call_, flip(part(x_, 0, blocks * window_), along), how), axis_,
                     unfinished(how), starts);
    for (array& state : states) state = part(flip(state, along), 0, count());

    // The last element of a window that is a whole block has been counted already.
    const array restarts = starts[range(0, count())];
    columns last = lifted(call_, part(x_, window_ - 1, count()), how);
    for (std::size_t i = 0; i < last.size(); ++i) {
      last[i] = where(lay_along(restarts, axis_, x_.ndim()), full({}, how.identity[i], x_.device()),
                      last[i]);
    }
    states.append(totals_along(call_, last, axis_, unfinished(how), restarts));
    return finished(how, states, [&](composer& f, const values& given) {
      return f.code().inline_function(how.combine, given);
    });
  }

  array finished(const graph::reducer& how, const columns& inputs,
                 const function_body& total) const {
    return map_columns(call_, inputs,
                       [&](composer& f, const values& given) {
                         return f.inline_function({{how.finish, how.parameters}}, total(f, given));
                       })
        .front();
  }

  const char* call_;
  array x_;
  std::int64_t window_;
  std::size_t axis_;
};

}  // namespace

array sum(const array& x, std::int64_t window, int axis) {
  if (is_complex(x.dtype()))
    return ops::by_parts(x, [&](const array& part) { return sum(part, window, axis); });
  return request("rolling::sum", x, window, axis)
      .fold(fold_for(op::add, x.dtype(), total_type(x.dtype())));
}

array mean(const array& x, std::int64_t window, int axis) {
  if (is_complex(x.dtype()))
    return ops::by_parts(x, [&](const array& part) { return mean(part, window, axis); });
  const request asked("rolling::mean", x, window, axis);
  return asked.fold(ops::mean(x.dtype(), static_cast<double>(window), asked.mean_type()));
}

array min(const array& x, std::int64_t window, int axis) {
  return request("rolling::min", x, window, axis).fold(fold_for(op::minimum, x.dtype(), x.dtype()));
}

array max(const array& x, std::int64_t window, int axis) {
  return request("rolling::max", x, window, axis).fold(fold_for(op::maximum, x.dtype(), x.dtype()));
}

array variance(const array& x, std::int64_t window, int axis, double correction) {
  return request("rolling::variance", x, window, axis).spread(correction, /*takes_root=*/false);
}

array stddev(const array& x, std::int64_t window, int axis, double correction) {
  return request("rolling::stddev", x, window, axis).spread(correction, /*takes_root=*/true);
}

array median(const array& x, std::int64_t window, int axis) {
  return request("rolling::median", x, window, axis).median();
}

}  // namespace fusile::rolling
