#include <fusile/algorithms/transform.hpp>
#include <fusile/iterators.hpp>

#include "algorithms/writing.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/nodes.hpp"
#include "runtime/counters.hpp"

namespace fusile::detail {

using algorithms::map_columns;
using graph::value;
using ops::composer;

namespace {

/// `body` with a boolean before its arguments. Where that is false, it only gives zeros.
graph::function guarded(const graph::function& body) {
  graph::builder code;
  const value runs = code.argument(boolean);
  const graph::values arguments = code.arguments(body.arguments);
  code.begin_if(runs);
  const graph::values results = code.inline_function(body, arguments);
  code.begin_else();
  graph::values zeros;
  for (const value result : results) zeros.push_back(code.literal({result.type(), 0}));
  return code.finish(code.end_if(results, zeros));
}

}  // namespace

selection selection::through(std::int64_t offset, std::int64_t stride) const {
  selection moved = *this;
  if (__builtin_mul_overflow(step, stride, &moved.step) ||
      __builtin_mul_overflow(first, stride, &moved.first) ||
      __builtin_add_overflow(moved.first, offset, &moved.first)) {
    fail("{}: an iterator's position or stride does not fit in 64 bits", call);
  }
  return moved;
}

selection selection::at(const array& chosen) const {
  selection indexed = *this;
  indexed.first = 0;
  indexed.step = 1;
  indexed.indices = ops::converted(call, chosen, i64);
  indexed.stays_in_range = false;
  return indexed;
}

array selection::positions() const {
  array counted = indices ? *indices : algorithms::counting(call, count, where);
  if (step != 1) counted = counted * step;
  return first == 0 ? counted : counted + first;
}

device call_site::common_device(const char* call,
                                std::initializer_list<std::optional<device>> homes) {
  std::optional<device> common;
  for (const std::optional<device>& home : homes) {
    if (home && common) ops::check_same_device(call, *common, *home);
    if (home) common = home;
  }
  return common ? *common : default_device();
}

selection call_site::first(std::int64_t count) const {
  if (count < 0) fail("{}: a range cannot have {} elements; its end comes first", name, count);
  ops::check_length(name, count);
  return {name, where, count};
}

selection call_site::shifted(std::int64_t count, std::int64_t shift) const {
  selection part = first(count);
  part.indices = algorithms::shifted_positions(name, count, shift, where);
  part.stays_in_range = true;
  return part;
}

columns call_site::repeat(const scalars& value, std::int64_t count) const {
  columns repeated;
  for (const scalar leaf : value) {
    repeated.push_back(fill(name, first(count).count, leaf, placement(where)));
  }
  return repeated;
}

columns call_site::apply(const function_ptr& f, const columns& inputs,
                         const std::optional<array>& mask) const {
  if (!mask || !(f->check || f->side_effects)) return ops::map(name, *f, inputs);
  ops::traced_function masked = *f;
  masked.closure.body = guarded(f->closure.body);
  if (f->check) {
    masked.check = std::make_shared<ops::fault_check>(
        ops::fault_check{guarded(f->check->body), f->check->explain, where});
  }
  return ops::map(name, masked, joined({*mask}, inputs));
}

columns call_site::converted(const columns& values, const dtypes& types) const {
  columns typed;
  for (const array& leaf : values) typed.push_back(ops::converted(name, leaf, types[typed.size()]));
  return typed;
}

scalars fetch(const columns& single) {
  if (single.size() > 1) evaluate(single);
  scalars leaves;
  for (const array& leaf : single) leaves.push_back(leaf.item());
  return leaves;
}

array count_from(scalar start, const selection& part) {
  const auto add_start = [&](composer& f, const graph::values& position) -> graph::values {
    const dtype type = start.type() == boolean ? u8 : start.type();
    return {cast(start.type(), cast(type, position[0]) + f.parameter(start.astype(type)))};
  };
  return map_columns(part.call, {part.positions()}, add_start).front();
}

columns choose(const array& conditions, const columns& if_true, const columns& if_false) {
  columns chosen;
  for (const array& leaf : if_true) {
    chosen.push_back(core::where(conditions, leaf, if_false[chosen.size()]));
  }
  return chosen;
}

void count_host_fallback() { runtime::count_host_fallback(); }

void refuse_write(const char* call) {
  fail(
      "{}: the function assigned to an element that is read-only: one of a const vector, or of a "
      "counting, constant or transform iterator",
      call);
}

void refuse_zip(std::ptrdiff_t first, std::ptrdiff_t other) {
  fail("zip_iterator: its ranges have different lengths, {} and {}", first, other);
}

}  // namespace fusile::detail
