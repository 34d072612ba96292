#include <algorithm>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/padding.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/writing.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"

namespace fusile::core {
namespace {

using namespace algorithms;

constexpr const char* call = "pad";

/// No array is this long, and three such numbers do not overflow.
constexpr std::int64_t longest_margin = std::int64_t{1} << 60;

std::vector<pad_width> for_each_axis(const array& x, std::vector<pad_width> widths) {
  if (widths.size() != 1 && widths.size() != x.ndim()) {
    fail("{}: there are {} widths for shape {}; give one for each axis, or one for all", call,
         widths.size(), x.shape());
  }
  for (const auto& [before, after] : widths) {
    if (std::min(before, after) < 0 || std::max(before, after) > longest_margin) {
      fail("{}: the width ({}, {}) is negative or too large", call, before, after);
    }
  }
  if (widths.size() == 1) widths = std::vector(x.ndim(), widths.front());
  return widths;
}

shape padded_shape(const array& x, const std::vector<pad_width>& widths) {
  shape lengths = x.shape();
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    lengths[axis] += widths[axis].before + widths[axis].after;
  }
  ops::check_shape(call, lengths);
  return lengths;
}

/// The coordinate, on an axis of `length`, whose element each of the `places` takes.
array origins_of(const array& places, std::int64_t length, pad_mode mode) {
  if (mode == pad_mode::edge || length == 1) return clip(places, 0, length - 1);
  if (mode == pad_mode::wrap) return remainder(places, length);
  const std::int64_t period = mode == pad_mode::reflect ? 2 * length - 2 : 2 * length;
  const array phase = remainder(places, period);
  return minimum(phase, (mode == pad_mode::reflect ? period : period - 1) - phase);
}

}  // namespace

array pad(const array& x, const std::vector<pad_width>& widths, scalar value) {
  const std::vector<pad_width> each = for_each_axis(x, widths);
  array padded =
      detail::fill(call, padded_shape(x, each), value, detail::placement(x.dtype(), x.device()));
  std::vector<subscript> middle;
  middle.reserve(x.ndim());
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    middle.emplace_back(range(each[axis].before, each[axis].before + x.shape()[axis]));
  }
  padded.set(middle, x);
  return padded;
}

array pad(const array& x, const std::vector<pad_width>& widths, pad_mode mode) {
  const std::vector<pad_width> each = for_each_axis(x, widths);
  const shape lengths = padded_shape(x, each);
  if (mode == pad_mode::constant || lengths == x.shape() || lengths.elements() == 0) {
    return pad(x, widths);
  }
  if (x.size() == 0) {
    fail("{}: shape {} has no elements to repeat; pad it with a constant", call, x.shape());
  }
  const graph::layout packed = graph::layout::row_major(x.shape());
  array positions = zeros({}, i64, x.device());
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    array origins = counting(call, lengths[axis], x.device());
    if (lengths[axis] > x.shape()[axis]) {
      origins = origins_of(origins - each[axis].before, x.shape()[axis], mode);
    }
    positions = positions + lay_along(origins * packed.strides[axis], axis, x.ndim());
  }
  return gather_along(call, lay_along(flattened(x), 0, x.ndim()), positions, 0, reach::within);
}

}  // namespace fusile::core
