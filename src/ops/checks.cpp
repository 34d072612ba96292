#include "ops/checks.hpp"

#include <algorithm>
#include <cmath>

#include <fusile/reductions.hpp>

#include "base/fail.hpp"

namespace fusile::ops {
namespace {

constexpr int element_bits = 59;

}  // namespace

void check_length(const char* call, std::int64_t length) {
  if (length > std::int64_t{1} << element_bits) check_shape(call, length);
}

void check_shape(const char* call, const shape& lengths) {
  if (std::ranges::any_of(lengths, [](std::int64_t length) { return length < 0; })) {
    fail("{}: shape {} has a negative length", call, lengths);
  }
  // Zeros are passed over, since reducing along an empty axis leaves the others.
  std::int64_t quota = std::int64_t{1} << element_bits;
  for (const std::int64_t length : lengths) quota /= std::max<std::int64_t>(length, 1);
  if (quota == 0) {
    fail("{}: shape {} is too large: the most is 2^{} elements", call, lengths, element_bits);
  }
}

void check_same_device(const char* call, const device& a, const device& b) {
  if (a != b) {
    fail("{}: the arrays are on different devices, {} and {}; move one with .to(device)", call,
         a.id(), b.id());
  }
}

shape broadcast_shapes(const char* call, const shape& a, const shape& b) {
  if (a == b) return a;
  shape joint = a.size() >= b.size() ? a : b;
  const shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& length = joint[joint.size() - shorter.size() + axis];
    if (length == 1) length = shorter[axis];
    if (shorter[axis] != length && shorter[axis] != 1) {
      fail(
          "{}: shapes {} and {} do not broadcast: counting from the last axis, each pair of "
          "lengths must be equal or include a 1",
          call, a, b);
    }
  }
  check_shape(call, joint);
  return joint;
}

std::size_t resolve_axis(const char* call, std::int64_t axis, const shape& lengths) {
  const auto rank = static_cast<std::int64_t>(lengths.size());
  if (axis < -rank || axis >= rank) {
    fail("{}: axis {} is out of range for shape {}", call, axis, lengths);
  }
  return axis < 0 ? axis + rank : axis;
}

graph::axis_set resolve_axes(const char* call, const axes& chosen, const shape& lengths) {
  if (!chosen.list()) return (1ULL << lengths.size()) - 1;
  graph::axis_set resolved;
  for (const std::int64_t axis : *chosen.list()) {
    const std::size_t position = resolve_axis(call, axis, lengths);
    if (resolved[position]) fail("{}: axis {} of shape {} is named twice", call, axis, lengths);
    resolved.set(position);
  }
  return resolved;
}

std::optional<std::int64_t> first_set(const array& flags) {
  if (!any(flags).item<bool>()) return {};
  return argmax(flags).item<std::int64_t>();
}

bool is_in_range(scalar number, scalar converted) {
  const auto given = number.as<double>();
  const auto got = converted.as<double>();
  if (converted.type() == boolean) return true;
  if (is_float(converted.type())) return std::isfinite(got) || !std::isfinite(given);
  if (!is_float(number.type())) {
    return converted.astype(number.type()).bits() == number.bits() && (got < 0) == (given < 0);
  }
  const bool is_signed = is_signed_integer(converted.type());
  const double end =
      std::ldexp(1, 8 * static_cast<int>(size_of(converted.type())) - (is_signed ? 1 : 0));
  return std::trunc(given) >= (is_signed ? -end : 0) && given < end;
}

scalar fitted(const char* call, scalar number, dtype type) {
  const scalar narrowed = number.astype(type);
  if (!is_in_range(number, narrowed)) {
    fail("{}: {} does not fit {}; use a wider type, through astype for an array", call, number,
         type);
  }
  return narrowed;
}

}  // namespace fusile::ops
