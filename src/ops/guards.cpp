#include "ops/guards.hpp"

#include "graph/arithmetic.hpp"
#include "graph/fail.hpp"
#include "ops/composer.hpp"
#include "ops/guard_list.hpp"
#include "ops/nodes.hpp"
#include "ops/primitives.hpp"

namespace fusile::ops {
namespace {

using graph::guard_list;
using graph::value;

void attach(const array& fresh, std::shared_ptr<guard> check, guard_scope scope) {
  graph::node& guarded = *fresh.state().values.source;
  auto longer = std::make_shared<guard_list>(guarded.guards ? *guarded.guards : guard_list());
  longer->push_back({.check = std::move(check), .is_aligned = scope == guard_scope::used_elements});
  guarded.guards = std::move(longer);
}

/// The guards that the elements of `x` depend on, less those that have passed.
guard_list guards_of(const array& x) {
  const graph::view& part = x.state().values;
  guard_list open;
  if (!part.source->guards) return open;
  for (const guarded_span& span : *part.source->guards) {
    if (!span.check->has_passed() && seen_through(span, part.map)) open.push_back(span);
  }
  return open;
}

std::shared_ptr<guard> first_failure_of(const char* call, const array& x) {
  const guard_list open = guards_of(x);
  return open.empty() ? nullptr : first_failure(call, open, {x.state().values.source});
}

}  // namespace

void add_guard(const array& fresh, const array& suspects, verdict judge, guard_scope scope) {
  if (fresh.size() == 0 || suspects.size() == 0) return;
  attach(fresh, std::make_shared<guard>(suspects, std::move(judge), scope), scope);
}

void add_failed_guard(const array& fresh, const array& suspects, std::string message) {
  attach(fresh, std::make_shared<guard>(suspects, std::move(message)), guard_scope::used_elements);
}

array guarded_positions(const char* call, const array& indices, std::int64_t length,
                        negative_indices negatives, guard_scope scope) {
  const dtype type = indices.dtype();
  if (!is_integer(type)) {
    fail("{}: the indices are {}, not integers; convert them with astype", call, type);
  }
  const bool wraps = negatives == negative_indices::from_end && is_signed_integer(type);
  const auto of_each_index = [&](const auto& result) {
    composer f;
    const value index = cast(i64, f.code().argument(type));
    const value end = f.parameter(length);
    const value position = wraps ? select(index < 0, index + end, index) : index;
    const value is_inside = cast(u64, position) < cast(u64, end);
    return map(call, f.finish({result(is_inside, index, position, end)}), {indices}).front();
  };
  array positions = of_each_index([](value is_inside, value /*index*/, value position, value end) {
    return select(is_inside, position, end);
  });

  // A suspect is the index itself. With no elements even 0 is out of range, so one bit is flipped.
  const std::uint64_t flipped = length == 0 ? std::uint64_t{1} << 62U : 0;
  const array strays = of_each_index([&](value is_inside, value index, value /*position*/, value) {
    const value bits = cast(u64, index);
    return length == 0 ? emit(graph::op::maximum, bits ^ flipped, 1) : select(is_inside, 0, bits);
  });
  const auto judge = [type, length, flipped, name = std::string(call)](std::uint64_t stray) {
    if (stray == 0) return std::string();
    return fmt::format("{}: index {} is out of range for length {}", name,
                       scalar(type, stray ^ flipped), length);
  };
  add_guard(positions, strays, judge, scope);
  return positions;
}

void append_guard_work(const graph::node& guarded, std::vector<graph::node_ptr>& roots) {
  if (!guarded.guards) return;
  for (const guarded_span& span : *guarded.guards) span.check->append_work(roots);
}

bool is_guarded(const array& x) { return !guards_of(x).empty(); }

bool passes_guards(const char* call, const array& x) { return !first_failure_of(call, x); }

void check_guards(const char* call, const array& x) {
  if (const auto failed = first_failure_of(call, x)) fail("{}", failed->settle(call));
}

void seal_guards(const char* call, const array& x, settling when) {
  const auto& all = x.state().values.source->guards;
  if (!all) return;
  for (const guarded_span& span : *all) span.check->seal();

  guard_list due;
  for (const guarded_span& span : guards_of(x)) {
    if (when == settling::now || span.check->is_due_at_write()) due.push_back(span);
  }
  if (const auto failed = first_failure(call, due)) fail("{}", failed->settle(call));
}

}  // namespace fusile::ops
