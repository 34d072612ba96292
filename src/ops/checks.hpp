#pragma once

#include <fusile/array.hpp>

#include "graph/node.hpp"

// Checks of users' arguments. Each throws an error that starts with `call`.
namespace fusile::ops {

/// Refuses negative lengths, and more elements than 64-bit byte offsets can reach.
void check_shape(const char* call, const shape& lengths);

/// The same for one length that is not negative, and quicker.
void check_length(const char* call, std::int64_t length);

void check_same_device(const char* call, const device& a, const device& b);

/// The shape that both broadcast to.
shape broadcast_shapes(const char* call, const shape& a, const shape& b);

/// An axis of `lengths` as a position, counting a negative one from the end.
std::size_t resolve_axis(const char* call, std::int64_t axis, const shape& lengths);

/// Refuses an axis that is named twice.
graph::axis_set resolve_axes(const char* call, const axes& chosen, const shape& lengths);

/// The row-major position of the first true flag, if there is one. Waits.
std::optional<std::int64_t> first_set(const array& flags);

/// Whether `converted` is `number`, but for rounding. Any number is true or false.
bool is_in_range(scalar number, scalar converted);

/// `number` converted to `type`, which may round it. Refuses one outside the type's range.
scalar fitted(const char* call, scalar number, dtype type);

}  // namespace fusile::ops
