#include "ops/bounds.hpp"

#include <fusile/elementwise.hpp>

#include "base/fail.hpp"
#include "graph/arithmetic.hpp"
#include "ops/composer.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"

namespace fusile::ops {

array checked_positions(const char* call, const array& indices, const index_bounds& bounds,
                        check_scope scope) {
  using graph::value;
  const dtype type = indices.dtype();
  if (!is_integer(type)) {
    fail("{}: the indices are {}, not integers; convert them with astype", call, type);
  }

  const bool wraps = bounds.negatives == negative_indices::from_end && is_signed_integer(type);
  const auto of_each_index = [&](const auto& result) {
    composer f;
    const value index = cast(i64, f.code().argument(type));
    const value end = f.parameter(bounds.length);
    const value position = wraps ? select(index < 0, index + end, index) : index;
    const value is_inside = cast(u64, position) < cast(u64, end);
    return map(call, f.finish({result(is_inside, index, position, end)}), {indices}).front();
  };
  array positions = of_each_index([](value is_inside, value /*index*/, value position, value end) {
    return select(is_inside, position, end);
  });

  // A fault is the index itself. With no elements even 0 is out of range, so one bit is flipped.
  const bool is_empty = bounds.length == 0;
  const std::uint64_t flipped = is_empty ? std::uint64_t{1} << 62U : 0;
  const array faults = of_each_index([&](value is_inside, value index, value /*position*/, value) {
    const value bits = cast(u64, index);
    return is_empty ? emit(graph::op::maximum, bits ^ flipped, 1) : select(is_inside, 0, bits);
  });
  const auto explain = [type, bounds, flipped, name = std::string(call)](std::uint64_t fault) {
    if (fault == 0) return std::string();
    return fmt::format("{}: index {} is out of range for {}", name, scalar(type, fault ^ flipped),
                       bounds.is_vector ? fmt::format("a vector of {} elements", bounds.length)
                                        : fmt::format("length {}", bounds.length));
  };
  add_check(positions, faults, explain, scope);
  return positions;
}

void check_ascent(const char* call, const char* name, const array& fresh, const array& bounds) {
  const array rises = bounds.slice({range(0, -1)}) <= bounds.slice({range(1, {})});
  const array falls =
      where(rises, 0, add_array(call, rises.device(), graph::counter{}, rises.size(), i64) + 1);
  add_check(fresh, falls.astype(u64), [call, name](std::uint64_t position) {
    if (position == 0) return std::string();
    return fmt::format("{}: the {} must not decrease, as they do at position {}", call, name,
                       position);
  });
}

}  // namespace fusile::ops
