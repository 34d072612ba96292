#include <fmt/ranges.h>

#include <algorithm>

#include <fusile/views.hpp>

#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"

namespace fusile::core {
namespace {

using graph::layout;
using ops::layout_of;

shape with_inferred_length(const shape& from, const shape& asked) {
  shape target = asked;
  const std::size_t open = std::ranges::find(asked, -1) - asked.begin();
  if (open < asked.size()) target[open] = 1;
  if (std::ranges::any_of(target, [](std::int64_t length) { return length < 0; })) {
    fail("reshape: cannot make {} into {}: only one length may be negative, and only -1", from,
         asked);
  }
  ops::check_shape("reshape", target);
  if (open < asked.size()) {
    if (target.elements() == 0) fail("reshape: any length could be the -1 of {}", asked);
    target[open] = from.elements() / target.elements();
  }
  if (target.elements() != from.elements()) {
    fail("reshape: cannot make {}, which has {} elements, into {}", from, from.elements(), asked);
  }
  return target;
}

}  // namespace

array array::reshape(const core::shape& lengths) const {
  const core::shape target = with_inferred_length(shape(), lengths);
  if (const auto strided = layout_of(*this).reshaped(target)) {
    return ops::with_layout(*this, *strided);
  }
  // The copy fuses into its readers like any other node.
  return ops::with_layout(ops::as_whole_node("reshape", *this), layout::row_major(target));
}

array reshape(const array& x, const shape& lengths) { return x.reshape(lengths); }

array transpose(const array& x) {
  const layout& old = layout_of(x);
  layout reversed{.offset = old.offset};
  for (std::size_t axis = old.rank(); axis-- > 0;) {
    reversed.push_back(old.lengths[axis], old.strides[axis]);
  }
  return ops::with_layout(x, reversed);
}

array permute_dims(const array& x, const axes& order) {
  if (!order.list()) return x;
  const layout& old = layout_of(x);
  if (ops::resolve_axes("permute_dims", order, old.lengths).count() != old.rank()) {
    fail("permute_dims: ({}) does not name each axis of shape {}", fmt::join(*order.list(), ", "),
         old.lengths);
  }
  layout permuted{.offset = old.offset};
  for (const std::int64_t named : *order.list()) {
    const std::size_t axis = ops::resolve_axis("permute_dims", named, old.lengths);
    permuted.push_back(old.lengths[axis], old.strides[axis]);
  }
  return ops::with_layout(x, permuted);
}

array moveaxis(const array& x, const axes& sources, const axes& destinations) {
  const char* call = "moveaxis";
  const graph::axis_set moved = ops::resolve_axes(call, sources, x.shape());
  const graph::axis_set taken = ops::resolve_axes(call, destinations, x.shape());
  if (!sources.list() || !destinations.list() || moved.count() != taken.count()) {
    fail("{}: name one destination for each axis of shape {} that moves", call, x.shape());
  }
  std::vector<std::int64_t> order(x.ndim());
  for (std::size_t i = 0; i < moved.count(); ++i) {
    order[ops::resolve_axis(call, (*destinations.list())[i], x.shape())] = (*sources.list())[i];
  }
  for (std::size_t place = 0, next = 0; place < x.ndim(); ++place) {
    if (taken[place]) continue;
    while (moved[next]) ++next;
    order[place] = static_cast<std::int64_t>(next++);
  }
  return permute_dims(x, order);
}

array moveaxis(const array& x, int source, int destination) {
  return moveaxis(x, axes{source}, axes{destination});
}

std::vector<array> unstack(const array& x, int axis) {
  const array turned =
      moveaxis(x, static_cast<int>(ops::resolve_axis("unstack", axis, x.shape())), 0);
  std::vector<array> slices(turned.shape()[0]);
  for (std::size_t i = 0; i < slices.size(); ++i) slices[i] = turned[i];
  return slices;
}

array sliding_window_view(const array& x, detail::integer length, int axis) {
  const char* call = "sliding_window_view";
  layout windows = layout_of(x);
  const std::size_t along = ops::resolve_axis(call, axis, windows.lengths);
  if (length.value < 1 || length.value > windows.lengths[along]) {
    fail("{}: the window is {}, and must be from 1 to the length of axis {} of shape {}", call,
         length.value, axis, x.shape());
  }
  windows.push_back(length.value, windows.strides[along]);
  windows.lengths[along] -= length.value - 1;
  if (windows.lengths[along] == 1) windows.strides[along] = 0;
  ops::check_shape(call, windows.lengths);
  return ops::with_layout(x, windows);
}

array sliding_window_view(const array& x, std::initializer_list<detail::integer> window,
                          const axes& along) {
  const char* call = "sliding_window_view";
  if (along.list() && along.list()->size() != window.size()) {
    fail("{}: there are {} axes and the window {}; give a length for each", call,
         along.list()->size(), shape(window));
  }
  array windows = x;
  for (std::int64_t i = 0; const detail::integer length : window) {
    const std::int64_t axis = along.list() ? (*along.list())[i] : i - std::ssize(window);
    windows = sliding_window_view(windows, length,
                                  static_cast<int>(ops::resolve_axis(call, axis, x.shape())));
    ++i;
  }
  return windows;
}

shape broadcast_shapes(const std::vector<shape>& shapes) {
  shape joint;
  for (const shape& lengths : shapes)
    joint = ops::broadcast_shapes("broadcast_shapes", joint, lengths);
  return joint;
}

std::vector<array> broadcast_arrays(const std::vector<array>& arrays) {
  shape joint;
  for (const array& x : arrays) joint = ops::broadcast_shapes("broadcast_arrays", joint, x.shape());
  std::vector<array> views = arrays;
  for (array& x : views) x = broadcast_to(x, joint);
  return views;
}

std::vector<array> meshgrid(const std::vector<array>& lines, grid_indexing order) {
  std::vector<array> laid = lines;
  for (std::size_t i = 0; i < laid.size(); ++i) {
    if (laid[i].ndim() != 1)
      fail("meshgrid: array {} must be 1-d, not of shape {}; use reshape", i, laid[i].shape());
    shape lengths = std::vector(laid.size(), 1);
    lengths[order == grid_indexing::xy && i < 2 && laid.size() > 1 ? 1 - i : i] = laid[i].size();
    laid[i] = laid[i].reshape(lengths);
  }
  return broadcast_arrays(laid);
}

array broadcast_to(const array& x, const shape& lengths) {
  if (is_complex(x.dtype()))
    return ops::by_parts(x, [&](const array& part) { return broadcast_to(part, lengths); });
  ops::check_shape("broadcast_to", lengths);
  return ops::to_array(ops::broadcast_view("broadcast_to", x.state().values, lengths), x.device());
}

array flip(const array& x, const axes& along) {
  layout flipped = layout_of(x);
  const graph::axis_set chosen = ops::resolve_axes("flip", along, flipped.lengths);
  for (std::size_t axis = 0; axis < flipped.rank(); ++axis) {
    if (!chosen[axis]) continue;
    flipped.offset += (flipped.lengths[axis] - 1) * flipped.strides[axis];
    flipped.strides[axis] = -flipped.strides[axis];
  }
  return ops::with_layout(x, flipped);
}

array flip(const array& x, int axis) { return flip(x, axes{axis}); }

array squeeze(const array& x, const axes& dropped) {
  const layout& old = layout_of(x);
  const graph::axis_set chosen = ops::resolve_axes("squeeze", dropped, old.lengths);
  layout rest{.offset = old.offset};
  for (std::size_t axis = 0; axis < old.rank(); ++axis) {
    if (chosen[axis] && old.lengths[axis] == 1) continue;
    if (chosen[axis] && dropped.list()) {
      fail("squeeze: axis {} of shape {} has length {}, not 1", axis, old.lengths,
           old.lengths[axis]);
    }
    rest.push_back(old.lengths[axis], old.strides[axis]);
  }
  return ops::with_layout(x, rest);
}

array squeeze(const array& x, int axis) { return squeeze(x, axes{axis}); }

array expand_dims(const array& x, int axis) {
  const layout& old = layout_of(x);
  const int rank = static_cast<int>(old.rank());
  if (old.rank() == max_rank) {
    fail("expand_dims: shape {} already has the most axes, {}", old.lengths, max_rank);
  }
  if (axis < -rank - 1 || axis > rank) {
    fail("expand_dims: axis {} is out of range for shape {}: it must be from {} to {}", axis,
         old.lengths, -rank - 1, rank);
  }
  const int inserted = axis < 0 ? axis + rank + 1 : axis;
  layout wider{.offset = old.offset};
  for (int next = 0; next <= rank; ++next) {
    if (next == inserted) wider.push_back(1, 0);
    if (next < rank) wider.push_back(old.lengths[next], old.strides[next]);
  }
  return ops::with_layout(x, wider);
}

array ascontiguousarray(const array& x) {
  if (is_complex(x.dtype())) return ops::by_parts(x, ascontiguousarray);
  const graph::view& part = x.state().values;
  const bool is_small_part = x.size() < part.source_elements() / 8;
  return x.is_contiguous() && !is_small_part ? x : ops::as_whole_node("ascontiguousarray", x);
}

array array::copy() const { return ops::as_whole_node("copy", *this); }

array copy(const array& x) { return x.copy(); }

}  // namespace fusile::core
