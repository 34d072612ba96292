#include <algorithm>
#include <atomic>
#include <mutex>

#include <fusile/detail/vector_storage.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/reductions.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/element_cache.hpp"
#include "algorithms/indexed.hpp"
#include "graph/fail.hpp"
#include "ops/checks.hpp"
#include "ops/nodes.hpp"
#include "runtime/forks.hpp"

namespace fusile::detail {

struct vector_storage::state {
  state(dtypes types, const device& where) : elements(std::move(types), where), home(where) {}

  /// Even reads take it, since they send writes, merge layers and keep pages.
  runtime::checked_mutex lock;
  algorithms::element_cache elements;

  /// Copies that need no lock, as every call asks for them several times.
  std::atomic<std::int64_t> size = 0;
  std::atomic<device> home;

  void resize(std::int64_t count) {
    elements.resize(count);
    size = count;
  }
};

vector_storage::vector_storage(dtypes types, const device& where)
    : state_(std::make_unique<state>(std::move(types), where)) {
  for (const dtype type : this->types()) ops::check_supports("device_vector", where, type);
}

vector_storage::~vector_storage() = default;

std::int64_t vector_storage::size() const { return state_->size; }
device vector_storage::where() const { return state_->home; }

const dtypes& vector_storage::types() const { return state_->elements.outline().types(); }

std::int64_t vector_storage::room() const {
  const std::lock_guard held(state_->lock);
  return state_->elements.outline().depth() > 1 ? 0 : size();
}

void vector_storage::check_position(std::int64_t position) const {
  if (position < 0 || position >= size()) {
    fail("device_vector: index {} is out of range for a vector of {} elements", position, size());
  }
}

scalars vector_storage::get(std::int64_t position) {
  check_position(position);
  const std::lock_guard held(state_->lock);
  return state_->elements.get(position);
}

void vector_storage::set(std::int64_t position, const scalars& value) {
  check_position(position);
  const std::lock_guard held(state_->lock);
  state_->elements.set(position, value);
}

void vector_storage::push_back(const scalars& value) {
  const std::lock_guard held(state_->lock);
  const std::int64_t position = size();
  state_->resize(position + 1);
  state_->elements.set(position, value);
}

void vector_storage::resize(const char* call, std::int64_t count) {
  if (count < 0) fail("{}: a vector cannot have {} elements", call, count);
  ops::check_length(call, count);
  const std::lock_guard held(state_->lock);
  state_->resize(count);
}

void vector_storage::check(const selection& part, const char* role) const {
  ops::check_same_device(part.call, part.where, where());
  if (part.indices || part.count == 0) return;

  std::int64_t room = 0;
  if (const std::int64_t length = size(); part.first >= 0 && part.first < length) {
    room = (part.step > 0 ? length - 1 - part.first : -part.first) / part.step + 1;
  }
  if (part.count > room) {
    fail("{}: {} is too short: it needs {} elements, but has {} from position {} of a vector of {}",
         part.call, role, part.count, room, part.first, size());
  }
}

columns vector_storage::read(const selection& part) {
  check(part, "an input");
  if (part.indices && part.stays_in_range) {
    columns taken = read({part.call, part.where, part.count, part.first, part.step});
    for (array& leaf : taken) {
      leaf = algorithms::gather_along(part.call, leaf, *part.indices, 0, algorithms::reach::within);
    }
    return taken;
  }
  if (part.indices) return algorithms::gather(part, read_all(part.call));

  const std::int64_t reach = part.count == 0 ? 0 : part.step * (part.count - 1);
  const std::lock_guard held(state_->lock);
  columns values =
      state_->elements.for_reading().read(part.call, part.first + std::min<std::int64_t>(reach, 0),
                                          part.count == 0 ? 0 : std::abs(reach) + 1);
  if (part.step != 1) {
    for (array& leaf : values) leaf = leaf.slice({range({}, {}, part.step)});
  }
  return values;
}

columns vector_storage::read_all(const char* call) { return read({call, where(), size()}); }

void vector_storage::write(std::int64_t position, const columns& values) {
  const std::lock_guard held(state_->lock);
  state_->elements.for_writing().write(position, values);
}

void vector_storage::assign(const char* call, const columns& values) {
  for (std::size_t leaf = 0; leaf < values.size(); ++leaf) {
    algorithms::check_one_axis(call, "the array", values[leaf]);
    if (values[leaf].dtype() != types()[leaf]) {
      fail("{}: the array is {}, not {}; name its type, or convert it with astype", call,
           values[leaf].dtype(), types()[leaf]);
    }
  }
  const std::lock_guard held(state_->lock);
  state_->elements.resize(0);
  state_->elements.for_writing().assign(values);
  state_->size = values.front().size();
  state_->home = values.front().device();
}

void vector_storage::splice(const char* call, std::int64_t position, std::int64_t removed,
                            const columns& values) {
  const std::int64_t rest = position + removed;
  if (position < 0 || removed < 0 || rest > size()) {
    fail("{}: positions {} to {} are out of range for a vector of {} elements", call, position,
         rest, size());
  }
  const std::int64_t added = values.empty() ? 0 : values.front().size();
  const std::int64_t moved = size() - rest;
  const columns tail = moved == 0 ? columns() : read({call, where(), moved, rest});
  resize(call, position + added + moved);
  if (added > 0) write(position, values);
  if (moved > 0) write(position + added, tail);
}

void vector_storage::shrink_to_fit() {
  const char* call = "shrink_to_fit";
  columns values = read_all(call);
  for (array& leaf : values) leaf = ops::as_whole_node(call, leaf);
  evaluate(values);
  assign(call, values);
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
