#include <algorithm>
#include <mutex>

#include <fusile/detail/vector_storage.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/indexed.hpp"
#include "algorithms/vector_state.hpp"
#include "base/fail.hpp"
#include "ops/checks.hpp"
#include "ops/deferred_checks.hpp"

namespace fusile::detail {
namespace {

/// Empty if a vector of `length` has all the elements of a selection without indices.
std::string shortfall(const selection& part, std::int64_t length, const char* role) {
  std::int64_t available = 0;
  if (part.first >= 0 && part.first < length) {
    available = (part.step > 0 ? length - 1 - part.first : -part.first) / part.step + 1;
  }
  if (part.count <= available) return {};
  return fmt::format(
      "{}: {} is too short: it needs {} elements, but has {} from position {} of a vector of {}",
      part.call, role, part.count, available, part.first, length);
}

void check_count(const char* call, std::int64_t count) {
  if (count < 0) fail("{}: a vector cannot have {} elements", call, count);
  ops::check_length(call, count);
}

}  // namespace

vector_storage::vector_storage(const dtypes& types, const device& where)
    : state_(std::make_unique<vector_state>(types, where)) {}

vector_storage::~vector_storage() = default;

std::int64_t vector_storage::size() const { return state_->size; }
device vector_storage::where() const { return state_->home; }
const dtypes& vector_storage::types() const { return state_->types; }

std::int64_t vector_storage::capacity() const {
  const std::lock_guard held(state_->lock);
  const auto& copy = state_->on_host;
  return copy && copy->is_exposed ? copy->capacity() : state_->elements.outline().capacity();
}

void vector_storage::check_position(std::int64_t position) const {
  if (position < 0 || position >= size()) {
    fail("device_vector: index {} is out of range for a vector of {} elements", position, size());
  }
}

scalars vector_storage::get(std::int64_t position) {
  const std::lock_guard held(state_->lock);
  check_position(position);
  const auto& copy = state_->on_host;
  return copy && copy->holds(position) ? copy->get(position) : state_->elements.get(position);
}

void vector_storage::set(std::int64_t position, const scalars& value) {
  const std::lock_guard held(state_->lock);
  check_position(position);
  state_->elements.set(position, value);
  if (const auto& copy = state_->on_host; copy && copy->holds(position)) copy->set(position, value);
}

void vector_storage::push_back(const scalars& value) {
  const std::lock_guard held(state_->lock);
  const std::int64_t position = size();
  state_->prepare_to_grow("push_back", position + 1);
  state_->elements.set(position, value);
  state_->publish();
  if (const auto& copy = state_->on_host; copy && copy->holds(position)) copy->set(position, value);
}

void vector_storage::resize(const char* call, std::int64_t count) {
  check_count(call, count);
  const std::lock_guard held(state_->lock);
  state_->prepare_to_grow(call, count);
  state_->elements.resize(count);
  state_->publish();
}

void vector_storage::reserve(std::int64_t count) {
  const char* call = "reserve";
  check_count(call, count);
  const std::lock_guard held(state_->lock);
  state_->prepare_to_grow(call, count);
  state_->elements.reserve(count);
  if (state_->on_host && count > state_->on_host->capacity()) state_->drop_host_copy();
}

void vector_storage::check(const selection& part, const char* role) const {
  ops::check_same_device(part.call, part.where, where());
  if (part.indices) return;
  if (const std::string problem = shortfall(part, size(), role); !problem.empty()) {
    fail("{}", problem);
  }
}

columns vector_storage::read(const selection& part) {
  ops::check_same_device(part.call, part.where, where());
  if (part.indices && part.stays_in_range) {
    selection range = part;
    range.indices.reset();
    range.may_be_unused = false;
    columns taken = read(range);
    for (array& leaf : taken) {
      leaf = algorithms::gather_along(part.call, leaf, *part.indices, 0, algorithms::reach::within);
    }
    return taken;
  }
  if (part.indices) return algorithms::gather(part, read_all(part.call));

  if (std::string problem = shortfall(part, size(), "an input"); !problem.empty()) {
    if (!part.may_be_unused) fail("{}", problem);
    return algorithms::gather_past_ends(part, read_all(part.call), std::move(problem));
  }
  const auto [first, end] = span_of(part);
  const std::lock_guard held(state_->lock);
  return read_regularly(state_->for_reading(part.call, first, end), part);
}

columns vector_storage::read_all(const char* call) { return read({call, where(), size()}); }

void vector_storage::assign(const char* call, const columns& values) {
  for (const array& leaf : values) {
    algorithms::check_one_axis(call, "the array", leaf);
    ops::seal_checks(call, leaf);
  }
  columns taken = algorithms::detached(call, values);
  const std::lock_guard held(state_->lock);
  state_->assign(call, std::move(taken));
}

void vector_storage::splice(const char* call, std::int64_t position, std::int64_t removed,
                            const columns& values) {
  for (const array& leaf : values) ops::seal_checks(call, leaf);
  const std::int64_t added = values.empty() ? 0 : values.front().size();
  const std::int64_t rest = position + removed;

  const std::lock_guard held(state_->lock);
  if (position < 0 || removed < 0 || rest > size()) {
    fail("{}: positions {} to {} are out of range for a vector of {} elements", call, position,
         rest, size());
  }
  if (added == 0 && removed == 0) return;
  const std::int64_t moved = size() - rest;
  const std::int64_t count = position + added + moved;
  check_count(call, count);
  if (added == 0 && moved == 0) {
    state_->elements.resize(count);
    return state_->publish();
  }

  const columns tail = state_->for_reading(call, rest, size()).read(call, rest, moved);
  vector_edit edit(call, *state_, position, count, /*has_gaps=*/false);
  edit.buffer().resize(count);
  // The tail first: it reads the old elements, and so would keep an earlier write from its place.
  edit.buffer().write(call, position + added, tail);
  if (added > 0) edit.buffer().write(call, position, values);
  edit.prepare();
  edit.commit();
}

void vector_storage::shrink_to_fit() {
  const char* call = "shrink_to_fit";
  const std::lock_guard held(state_->lock);
  state_->for_reading(call, 0, size()).shrink_to_fit(call);
  if (state_->on_host && state_->on_host->capacity() > size()) state_->drop_host_copy();
}

void vector_storage::release() {
  const std::lock_guard held(state_->lock);
  state_->drop_host_copy();
  state_->elements.resize(0);
  state_->publish();
}

void swap_elements(vector_storage& a, std::int64_t in_a, vector_storage& b, std::int64_t in_b) {
  const scalars first = a.get(in_a);
  const scalars second = b.get(in_b);
  // This changes nothing, but leaves the element among the unsent writes, where it can be replaced.
  b.set(in_b, second);
  a.set(in_a, second);
  b.set(in_b, first);
}

std::int64_t equal_prefix(vector_storage& a, vector_storage& b) {
  const selection part{"device_vector", a.where(), std::min(a.size(), b.size())};
  const columns left = a.read(part);
  const columns right = b.read(part);
  if (part.count == 0) return 0;
  array is_same = left[0] == right[0];
  for (std::size_t leaf = 1; leaf < left.size(); ++leaf) is_same &= left[leaf] == right[leaf];
  return min(where(is_same, part.count, part.positions())).item<std::int64_t>();
}

}  // namespace fusile::detail
