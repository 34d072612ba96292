#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include <fusile/convolution.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/evaluation.hpp>
#include <fusile/fft.hpp>
#include <fusile/padding.hpp>
#include <fusile/reductions.hpp>
#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/nodes.hpp"
#include "ops/operands.hpp"
#include "ops/reducers.hpp"
#include "signals/transform.hpp"

namespace fusile::core {
namespace {

using namespace algorithms;

/// Some results along one axis of the full convolution.
struct stretch {
  std::int64_t first;
  std::int64_t count;
};

std::vector<stretch> wanted_results(const char* call, const shape& signal, const shape& weights,
                                    convolve_mode mode) {
  if (mode == convolve_mode::valid && !std::ranges::equal(signal, weights, std::greater_equal()) &&
      !std::ranges::equal(signal, weights, std::less_equal())) {
    fail("{}: neither of the shapes {} and {} fits inside the other, as the mode valid needs", call,
         signal, weights);
  }
  std::vector<stretch> wanted;
  for (std::size_t axis = 0; axis < signal.size(); ++axis) {
    const std::int64_t n = signal[axis];
    const std::int64_t k = weights[axis];
    switch (mode) {
      case convolve_mode::full: wanted.push_back({0, n + k - 1}); break;
      case convolve_mode::same: wanted.push_back({(k - 1) / 2, n}); break;
      case convolve_mode::valid: wanted.push_back({std::min(n, k) - 1, std::abs(n - k) + 1}); break;
    }
  }
  return wanted;
}

/// All that the windows of the wanted results cover: `x`, cut or padded with zeros at each end.
array covered_by_windows(const char* call, array x, const shape& window,
                         const std::vector<stretch>& wanted) {
  std::vector<pad_width> margins;
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    const std::int64_t first = wanted[axis].first - (window[axis] - 1);
    const std::int64_t end = wanted[axis].first + wanted[axis].count;
    margins.push_back(
        {std::max<std::int64_t>(-first, 0), std::max<std::int64_t>(end - x.shape()[axis], 0)});
    x = slice_axis(x, axis, range(std::max<std::int64_t>(first, 0), end));
  }
  const auto is_empty = [](const pad_width& margin) { return margin.before + margin.after == 0; };
  return std::ranges::all_of(margins, is_empty) ? ops::worth_storing(call, x) : pad(x, margins);
}

/// The sum of each window of `x` times `weights`, whose type `x` is converted to. The planner
/// unrolls a small window into a stencil.
array weighted_windows(const char* call, const array& x, const array& weights) {
  const graph::layout& whole = ops::layout_of(x);
  graph::layout windows{.offset = whole.offset};
  shape window;
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    windows.push_back(whole.lengths[axis] - weights.shape()[axis] + 1, whole.strides[axis]);
  }
  const shape results = windows.lengths;
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    const std::int64_t length = weights.shape()[axis];
    if (length == 1) continue;
    if (windows.rank() < max_rank) {
      windows.push_back(length, whole.strides[axis]);
      window.push_back(length);
      continue;
    }
    // A view has no room for this axis of the window, so its slices are added up.
    const auto term = [&](std::int64_t place) {
      return weighted_windows(call, slice_axis(x, axis, range(place, place + results[axis])),
                              slice_axis(weights, axis, range(place, place + 1)));
    };
    array total = term(0);
    for (std::int64_t place = 1; place < length; ++place) total += term(place);
    return total;
  }
  ops::check_shape(call, windows.lengths);
  array terms = ops::with_layout(x, windows).astype(weights.dtype()) * weights.reshape(window);
  if (window.empty()) return terms;
  std::vector<std::size_t> inside(window.size());
  std::iota(inside.begin(), inside.end(), x.ndim());
  return sum(terms, inside).astype(weights.dtype());
}

/// Blocks of this length still take one pass of an FFT on any device.
constexpr std::uint64_t min_block = 1024;

/// The transforms of a convolution. Along an axis where one array has length 1, it only broadcasts.
struct transform_plan {
  transform_plan(const shape& signal, const shape& weights, const std::vector<stretch>& wanted) {
    for (std::size_t axis = 0; axis < signal.size(); ++axis) {
      const auto [shorter, longer] = std::minmax({signal[axis], weights[axis]});
      const auto [first, count] = wanted[axis];
      std::int64_t length = longer;
      if (shorter > 1) {
        // The end may wrap round onto results that are not wanted.
        length =
            signals::fast_length(std::max({longer, first + count, shorter + longer - 1 - first}));
        // Real transforms take half as long at an even length.
        if (length % 2 == 1) length = 2 * signals::fast_length(length / 2 + 1);
        along.push_back(axis);
        lengths.push_back(length);
      }
      elements *= static_cast<double>(length);
      direct_terms *= static_cast<double>(count);
    }
    if (along.size() == 1 && signal.size() < max_rank) {
      const auto window = static_cast<std::uint64_t>(weights[along[0]]);
      const auto block = static_cast<std::int64_t>(std::max(std::bit_ceil(4 * window), min_block));
      is_blocked = signal[along[0]] >= 4 * block;
      if (is_blocked) lengths[0] = block;
    }
    // A window of several axes is made of short runs, which the direct method takes more slowly.
    const std::int64_t window = std::min(signal.elements(), weights.elements());
    direct_terms *= static_cast<double>(window) * (along.size() > 1 ? 5 : 1);
  }

  bool beats_direct_method() const {
    // In terms of the direct method: for each element and each halving of the length, and for a
    // call.
    constexpr double butterfly_cost = 8;
    constexpr double call_cost = 1 << 21;
    const double halvings = std::log2(static_cast<double>(lengths.elements()));
    return !along.empty() && direct_terms > butterfly_cost * elements * (halvings + 4) + call_cost;
  }

  std::vector<std::size_t> along;
  shape lengths;
  /// Whether the one axis is cut into overlapping blocks of that length.
  bool is_blocked = false;
  double elements = 1;
  double direct_terms = 1;
};

/// `x` and `weights` have one float or complex type.
array circular_convolution(const array& x, const array& weights, const shape& lengths,
                           const std::vector<std::size_t>& along) {
  const bool is_real = !is_complex(x.dtype());
  const auto spectrum = [&](const array& of) {
    return (is_real ? fft::rfftn : fft::fftn)(of, lengths, along, {});
  };
  return (is_real ? fft::irfftn : fft::ifftn)(spectrum(x) * spectrum(weights), lengths, along, {});
}

array part_of(const array& all, const std::vector<stretch>& wanted) {
  std::vector<subscript> part;
  part.reserve(wanted.size());
  for (const auto& [first, count] : wanted) part.emplace_back(range(first, first + count));
  return ascontiguousarray(all.slice(part));
}

/// Overlap-save: the circular convolution of each block is right but for its start, which the block
/// before it covers.
array by_blocks(const char* call, const array& x, const array& weights, const transform_plan& plan,
                std::vector<stretch> wanted) {
  const std::size_t axis = plan.along[0];
  const std::int64_t overlap = weights.shape()[axis] - 1;
  const std::int64_t fresh = plan.lengths[0] - overlap;
  const auto [first, count] = wanted[axis];
  const std::int64_t blocks = (count - 1) / fresh + 1;

  std::vector<pad_width> margins(x.ndim(), {0, 0});
  margins[axis] = {overlap, std::max<std::int64_t>(first + blocks * fresh - x.shape()[axis], 0)};
  const array padded = ops::as_whole_node(call, pad(x, margins));
  const graph::layout& whole = ops::layout_of(padded);
  graph::layout cut{.offset = whole.offset + first * whole.strides[axis]};
  for (std::size_t other = 0; other < x.ndim(); ++other) {
    if (other == axis) cut.push_back(blocks, fresh * whole.strides[axis]);
    cut.push_back(other == axis ? plan.lengths[0] : whole.lengths[other], whole.strides[other]);
  }
  const array each =
      circular_convolution(ops::with_layout(padded, cut),
                           expand_dims(weights, static_cast<int>(axis)), plan.lengths, {axis + 1});
  const array joined =
      slice_axis(each, axis + 1, range(overlap, {}))
          .reshape(algorithms::replace_axes(each.shape(), axis, axis + 2, blocks * fresh));
  wanted[axis].first = 0;
  return part_of(joined, wanted);
}

array convolved(const char* call, const array& x, const array& weights, convolve_mode mode,
                convolve_method method) {
  ops::check_same_device(call, x.device(), weights.device());
  if (x.ndim() != weights.ndim()) {
    fail(
        "{}: the array has shape {} and the weights {}; give the weights an axis of length 1 "
        "for each that they should not reach along",
        call, x.shape(), weights.shape());
  }
  if (x.size() == 0 || weights.size() == 0) {
    fail("{}: one of the shapes {} and {} is empty", call, x.shape(), weights.shape());
  }
  const dtype type = ops::common_type(call, x, weights);
  if (type == boolean) fail("{}: not defined for {}; convert with astype first", call, type);

  const std::vector<stretch> wanted = wanted_results(call, x.shape(), weights.shape(), mode);
  const dtype working = ops::accumulator_for(type);
  if (method == convolve_method::fft && is_integer(type)) {
    fail("{}: an FFT would round {}; convert to floats with astype, or leave the method open", call,
         type);
  }
  if (method != convolve_method::direct && !is_integer(type)) {
    const transform_plan plan(x.shape(), weights.shape(), wanted);
    // Through an FFT, one NaN or overflow would reach every result.
    const auto stays_finite = [&] {
      const auto size = [&](const array& of) { return sum(abs(of.astype(working))); };
      return isfinite(size(x) * size(weights) * plan.lengths.elements()).item<bool>();
    };
    if (method == convolve_method::fft ? !plan.along.empty()
                                       : plan.beats_direct_method() && stays_finite()) {
      const array signal = x.astype(working);
      const array window = weights.astype(working);
      if (plan.is_blocked) return by_blocks(call, signal, window, plan, wanted).astype(type);
      return part_of(circular_convolution(signal, window, plan.lengths, plan.along), wanted)
          .astype(type);
    }
  }
  const bool swaps = weights.size() > x.size();
  const array& smaller = swaps ? x : weights;
  const array covered = covered_by_windows(call, swaps ? weights : x, smaller.shape(), wanted);
  // Fused, each element would be computed again for every window that holds it.
  eval(covered);
  return weighted_windows(call, covered, flip(smaller).astype(working)).astype(type);
}

}  // namespace

array convolve(const array& x, const array& weights, convolve_mode mode, convolve_method method) {
  return convolved("convolve", x, weights, mode, method);
}

array correlate(const array& x, const array& weights, convolve_mode mode, convolve_method method) {
  return convolved("correlate", x, flip(conj(weights)), mode, method);
}

}  // namespace fusile::core
