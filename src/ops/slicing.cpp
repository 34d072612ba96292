#include <algorithm>

#include <fusile/views.hpp>

#include "base/fail.hpp"
#include "ops/blocks.hpp"
#include "ops/checks.hpp"
#include "ops/complex.hpp"
#include "ops/nodes.hpp"
#include "plan/cuts.hpp"
#include "runtime/device.hpp"

// Reading and writing parts of an array.
namespace fusile::core {
namespace {

using graph::layout;

struct progression {
  std::int64_t first;
  std::int64_t count;
};

progression clip(const range& part, std::int64_t length) {
  const bool is_rising = part.step > 0;
  const std::int64_t low = is_rising ? 0 : -1;
  const std::int64_t high = is_rising ? length : length - 1;
  const auto bound = [&](std::optional<std::int64_t> given, std::int64_t open) {
    return given ? std::clamp(*given < 0 ? *given + length : *given, low, high) : open;
  };
  const std::int64_t first = bound(part.start, is_rising ? low : high);
  const std::int64_t span = bound(part.stop, is_rising ? high : low) - first;
  if (is_rising ? span <= 0 : span >= 0) return {0, 0};
  return {first, (span + (is_rising ? -1 : 1)) / part.step + 1};
}

layout sliced(const char* call, const layout& whole, const std::vector<subscript>& part) {
  if (part.size() > whole.rank()) {
    fail("{}: {} subscripts are too many for shape {}", call, part.size(), whole.lengths);
  }
  layout result{.offset = whole.offset};
  for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
    const std::int64_t length = whole.lengths[axis];
    const std::int64_t stride = whole.strides[axis];
    if (axis >= part.size()) {
      result.push_back(length, stride);
      continue;
    }
    if (const auto* index = std::get_if<std::int64_t>(&part[axis].choice)) {
      if (*index < -length || *index >= length) {
        fail("{}: index {} is out of range for axis {} of shape {}", call, *index, axis,
             whole.lengths);
      }
      result.offset += (*index < 0 ? *index + length : *index) * stride;
      continue;
    }
    const auto& taken = std::get<range>(part[axis].choice);
    if (taken.step == 0)
      fail("{}: the step for axis {} of shape {} is 0", call, axis, whole.lengths);
    const auto [first, count] = clip(taken, length);
    result.offset += first * stride;
    result.push_back(count, count > 1 ? taken.step * stride : 0);
  }
  return result;
}

/// Whether a slice should be a lazy copy, which fuses into its readers as a view does. Once that is
/// evaluated it neither keeps a large buffer alive nor has caused one. And if the array is being
/// written part by part, the slice can be saved before the next write, which then copies nothing.
bool is_worth_detaching(const array& view) {
  constexpr std::int64_t few = 64;
  const auto& [part, where] = view.state();
  if (part.source->call.is_write && plan::is_small_part(view.size(), part.source_elements())) {
    return true;
  }
  return ops::is_sliver(view) && (view.size() <= few || !where.state().is_stored(*part.source));
}

graph::view assigned_values(const array& target, const operand& values, const shape& lengths) {
  if (const scalar* number = values.if_scalar()) {
    return ops::constant_view(ops::fitted("set", *number, target.dtype()), lengths);
  }
  const array typed = ops::as_array("set", values, target.dtype(), target.device());
  return ops::broadcast_view("set", typed.state().values, lengths);
}

/// `target` with `written` over a region, if that only pads it: the target is one number that has
/// not been stored, and the region is a block that covers most of it.
std::optional<array> as_padding(const array& target, const layout& region, const array& written) {
  const auto& [whole, where] = target.state();
  const layout packed = layout::row_major(target.shape());
  if (region.strides != packed.strides || written.size() <= target.size() / 2) return {};
  const std::optional<scalar> number = where.state().constant_of(*whole.source);
  if (!number) return {};
  ops::block middle{written, graph::per_axis(packed.rank())};
  for (std::size_t axis = 0; axis < packed.rank(); ++axis) {
    if (packed.strides[axis] == 0) continue;
    middle.corner[axis] = region.offset / packed.strides[axis] % packed.lengths[axis];
  }
  return ops::assembled("set", packed.lengths, {&middle, 1},
                        ops::to_array(ops::constant_view(*number, {}), where));
}

}  // namespace

array array::slice(const std::vector<subscript>& part) const {
  if (imaginary_) return ops::by_parts(*this, [&](const array& x) { return x.slice(part); });
  const array view = ops::with_layout(*this, sliced("slice", state().values.map, part));
  return is_worth_detaching(view) ? ops::as_whole_node("slice", view) : view;
}

array slice(const array& x, const std::vector<subscript>& part) { return x.slice(part); }

void array::set(const std::vector<subscript>& part, const operand& values) & {
  if (imaginary_) {
    const auto written = [&](array target, const array& given) {
      target.set(part, given);
      return target;
    };
    *this = ops::by_parts(*this, ops::as_array("set", values, dtype(), device()), written);
    return;
  }
  const layout region = sliced("set", layout::row_major(shape()), part);
  const graph::view written = assigned_values(*this, values, region.lengths);
  if (region.lengths.elements() == 0) return;

  if (region.is_identity(size())) {
    *this = ops::as_whole_node("set", ops::to_array(written, device())).reshape(shape());
    return;
  }
  if (const auto padded = as_padding(*this, region, ops::to_array(written, device()))) {
    *this = *padded;
    return;
  }
  const graph::view base = ops::as_whole_node("set", *this).state().values;
  *this = ops::add_array("set", device(), graph::update{region}, shape(), dtype(), {base, written});
}

}  // namespace fusile::core
