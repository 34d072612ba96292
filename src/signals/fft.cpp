#include <cmath>

#include <fusile/elementwise.hpp>
#include <fusile/fft.hpp>
#include <fusile/joining.hpp>
#include <fusile/views.hpp>

#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/nodes.hpp"
#include "ops/reducers.hpp"
#include "signals/transform.hpp"

namespace fusile::fft {
namespace {

using signals::direction;
using signals::resized;

/// The checked arguments of one call.
class request {
 public:
  request(const char* call, const array& x, const shape& lengths, const axes& along, direction way,
          norm scaling)
      : call_(call), x_(x), way_(way), scaling_(scaling), has_lengths_(!lengths.empty()) {
    const auto rank = static_cast<std::int64_t>(x.ndim());
    ops::resolve_axes(call, along, x.shape());
    std::vector<std::int64_t> chosen = along.list().value_or(std::vector<std::int64_t>());
    if (!along.list()) {
      for (std::int64_t axis = has_lengths_ ? -std::ssize(lengths) : -rank; axis < 0; ++axis)
        chosen.push_back(axis);
    }
    if (has_lengths_ && lengths.size() != chosen.size()) {
      fail("{}: there are {} axes and the lengths {}; give one for each", call, chosen.size(),
           lengths);
    }
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::size_t axis = ops::resolve_axis(call, chosen[i], x.shape());
      axes_.push_back({axis, has_lengths_ ? lengths[i] : x.shape()[axis]});
    }
  }

  request(const char* call, const array& x, length n, int axis, direction way, norm scaling)
      : request(call, x, n ? shape{*n} : shape(), {axis}, way, scaling) {}

  array complex() const {
    check_lengths();
    return along(axes_, as_complex());
  }

  array from_real() const {
    if (is_complex(x_.dtype())) {
      fail("{}: the array is {}, not real; use the complex transform, or take real first", call_,
           x_.dtype());
    }
    check_lengths();
    const auto [axis, n] = halved_axis();
    const array x = ops::converted(call_, x_, component_type(result_type(x_.dtype(), c64)));
    const array half = signals::from_real(call_, resized(x, axis, n), axis, way_, scale_for(n));
    return ascontiguousarray(along(other_axes(), half));
  }

  array to_real() {
    const auto [axis, given] = halved_axis();
    const std::int64_t n = axes_.back().count = has_lengths_ ? given : 2 * (given - 1);
    check_lengths();
    const array half =
        along(other_axes(), resized(as_complex(), axis, std::min(n / 2 + 1, x_.shape()[axis])));
    return signals::to_real(call_, half, axis, n, way_, scale_for(n));
  }

 private:
  struct extent {
    std::size_t axis;
    std::int64_t count;
  };

  array as_complex() const { return ops::converted(call_, x_, result_type(x_.dtype(), c64)); }

  extent halved_axis() const {
    if (axes_.empty()) fail("{}: there is no axis to transform in shape {}", call_, x_.shape());
    return axes_.back();
  }

  std::span<const extent> other_axes() const { return std::span(axes_).first(axes_.size() - 1); }

  void check_lengths() const {
    shape lengths = x_.shape();
    for (const auto& [axis, count] : axes_) {
      if (count < 1) {
        fail("{}: a transform of length {} along axis {} of shape {} has no result", call_, count,
             axis, x_.shape());
      }
      lengths[axis] = count;
    }
    ops::check_shape(call_, lengths);
  }

  double scale_for(std::int64_t count) const {
    const double share = 1 / static_cast<double>(count);
    if (scaling_ == norm::ortho) return std::sqrt(share);
    return (scaling_ == norm::forward) == (way_ == direction::forward) ? share : 1;
  }

  array along(std::span<const extent> chosen, array z) const {
    for (std::size_t i = chosen.size(); i-- > 0;) {
      const auto [axis, count] = chosen[i];
      z = signals::transformed(call_, resized(z, axis, count), axis, way_, scale_for(count));
    }
    return z;
  }

  const char* call_;
  array x_;
  direction way_;
  norm scaling_;
  bool has_lengths_;
  std::vector<extent> axes_;
};

array shifted(const char* call, array x, const axes& along, int sign) {
  const graph::axis_set chosen = ops::resolve_axes(call, along, x.shape());
  for (int axis = 0; std::cmp_less(axis, x.ndim()); ++axis) {
    if (chosen[axis]) x = roll(x, sign * (x.shape()[axis] / 2), axis);
  }
  return x;
}

}  // namespace

array fft(const array& x, length n, int axis, norm scaling) {
  return request("fft", x, n, axis, direction::forward, scaling).complex();
}

array fftn(const array& x, const shape& lengths, const axes& along, norm scaling) {
  return request("fftn", x, lengths, along, direction::forward, scaling).complex();
}

array fft2(const array& x, const shape& lengths, const axes& along, norm scaling) {
  return request("fft2", x, lengths, along, direction::forward, scaling).complex();
}

array ifft(const array& x, length n, int axis, norm scaling) {
  return request("ifft", x, n, axis, direction::inverse, scaling).complex();
}

array ifftn(const array& x, const shape& lengths, const axes& along, norm scaling) {
  return request("ifftn", x, lengths, along, direction::inverse, scaling).complex();
}

array ifft2(const array& x, const shape& lengths, const axes& along, norm scaling) {
  return request("ifft2", x, lengths, along, direction::inverse, scaling).complex();
}

array rfft(const array& x, length n, int axis, norm scaling) {
  return request("rfft", x, n, axis, direction::forward, scaling).from_real();
}

array rfftn(const array& x, const shape& lengths, const axes& along, norm scaling) {
  return request("rfftn", x, lengths, along, direction::forward, scaling).from_real();
}

array rfft2(const array& x, const shape& lengths, const axes& along, norm scaling) {
  return request("rfft2", x, lengths, along, direction::forward, scaling).from_real();
}

array irfft(const array& x, length n, int axis, norm scaling) {
  return request("irfft", x, n, axis, direction::inverse, scaling).to_real();
}

array irfftn(const array& x, const shape& lengths, const axes& along, norm scaling) {
  return request("irfftn", x, lengths, along, direction::inverse, scaling).to_real();
}

array irfft2(const array& x, const shape& lengths, const axes& along, norm scaling) {
  return request("irfft2", x, lengths, along, direction::inverse, scaling).to_real();
}

array hfft(const array& x, length n, int axis, norm scaling) {
  return request("hfft", x, n, axis, direction::forward, scaling).to_real();
}

array ihfft(const array& x, length n, int axis, norm scaling) {
  return request("ihfft", x, n, axis, direction::inverse, scaling).from_real();
}

array fftshift(const array& x, const axes& along) { return shifted("fftshift", x, along, 1); }
array ifftshift(const array& x, const axes& along) { return shifted("ifftshift", x, along, -1); }

}  // namespace fusile::fft

namespace fusile::detail {

array frequencies(std::int64_t n, double spacing, bool is_real, const placement& options) {
  const char* call = is_real ? "rfftfreq" : "fftfreq";
  const dtype type = options.type.value_or(f32);
  if (!is_float(type)) fail("{}: {} is not a float type", call, type);
  if (n < 1) fail("{}: the number of samples, {}, is not positive", call, n);
  if (spacing == 0 || !std::isfinite(spacing)) fail("{}: the spacing is {}", call, spacing);
  const array k = core::arange(is_real ? n / 2 + 1 : n, options.chosen_device());
  const array cycles = is_real ? k : where(k < n - n / 2, k, k - n);
  return (cycles.astype(ops::accumulator_for(type)) / (static_cast<double>(n) * spacing))
      .astype(type);
}

}  // namespace fusile::detail
