#include <algorithm>
#include <mutex>

#include <fusile/algorithms/transform.hpp>
#include <fusile/views.hpp>

#include "algorithms/indexed.hpp"
#include "algorithms/vector_state.hpp"
#include "ops/deferred_checks.hpp"

namespace fusile::detail {

struct transaction::change {
  std::pair<std::int64_t, std::int64_t> span() const {
    return positions ? std::pair(positions->first, positions->first + positions->span)
                     : span_of(part);
  }

  /// Whether some elements in the span keep their values.
  bool has_gaps() const {
    return part.indices || part.mask || (std::abs(part.step) > 1 && part.count > 1);
  }

  bool replaces_all() const {
    return !has_gaps() && part.step == 1 && part.first == 0 && part.count == target->size();
  }

  std::shared_ptr<vector_storage> target;
  selection part;
  columns values;
  std::optional<algorithms::valid_positions> positions;
};

namespace {

using algorithms::vector_buffer;
using change_list = std::span<const std::shared_ptr<transaction::change>>;

void write_regularly(vector_buffer& target, const selection& part, columns values) {
  if (part.mask) values = choose(*part.mask, values, read_regularly(target, part));
  if (part.step < 0) {
    for (array& leaf : values) leaf = flip(leaf);
  }
  const auto [first, end] = span_of(part);
  if (end - first == part.count) {
    target.write(part.call, first, std::move(values));
  } else {
    target.write_strided(part.call, first, std::abs(part.step), values);
  }
}

/// Makes those of the changes that go to `target`, up to the point of no return.
vector_edit prepared(vector_storage& target, change_list changes) {
  std::int64_t first = target.size();
  std::int64_t end = 0;
  bool has_gaps = false;
  for (const auto& next : changes) {
    if (next->target.get() != &target) continue;
    has_gaps = next->has_gaps() || end > 0;
    first = std::min(first, next->span().first);
    end = std::max(end, next->span().second);
  }

  vector_edit edit(changes.front()->part.call, target.state(), first, end, has_gaps);
  for (const auto& next : changes) {
    if (next->target.get() != &target) continue;
    if (next->positions) {
      algorithms::scatter(next->part.call, edit.buffer(), *next->positions, next->values);
    } else {
      write_regularly(edit.buffer(), next->part, std::move(next->values));
    }
  }
  edit.prepare();
  return edit;
}

/// A bad index that is found later spoils the whole span of the write that it went into. So a write
/// that leaves gaps waits for its checks, which need not pass for what its mask leaves out.
void seal(transaction::change& next) {
  const selection& part = next.part;
  if (part.mask) {
    ops::seal_checks(part.call, *part.mask, ops::waiting_for::all_checks);
    for (array& leaf : next.values) {
      if (ops::has_open_checks(leaf)) leaf = where(*part.mask, leaf, scalar(leaf.dtype(), 0));
    }
  }
  for (const array& leaf : next.values) {
    ops::seal_checks(
        part.call, leaf,
        next.has_gaps() ? ops::waiting_for::all_checks : ops::waiting_for::host_mistakes);
  }
}

}  // namespace

void transaction::add(const std::shared_ptr<vector_storage>& target, const selection& part,
                      const columns& values) {
  target->check(part, "the output");
  if (part.count == 0) return;
  change next{target, part, call_site(part).converted(values, target->types()), {}};
  seal(next);
  if (part.indices) next.positions = algorithms::wait_for_positions(part, target->size());
  if (next.positions && next.positions->span == 0) return;
  changes_.push_back(std::make_shared<change>(std::move(next)));
}

void transaction::commit() {
  const auto changes = std::exchange(changes_, {});

  // In the order of their addresses, so that two transactions cannot wait for each other.
  small_vector<vector_storage*, 4> targets;
  for (const auto& next : changes) {
    if (std::ranges::count(targets, next->target.get()) == 0) targets.push_back(next->target.get());
  }
  std::ranges::sort(targets);
  small_vector<std::unique_lock<base::checked_mutex>, 4> locks;
  for (vector_storage* target : targets) locks.emplace_back(target->state().lock);

  // The commonest case needs no snapshot.
  if (change* only = changes.size() == 1 ? changes[0].get() : nullptr;
      only && only->replaces_all()) {
    const char* call = only->part.call;
    return only->target->state().assign(call, algorithms::detached(call, std::move(only->values)));
  }
  small_vector<vector_edit, 2> edits;
  for (vector_storage* target : targets) edits.push_back(prepared(*target, changes));
  for (vector_edit& edit : edits) edit.commit();
}

}  // namespace fusile::detail
