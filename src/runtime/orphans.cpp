#include "runtime/orphans.hpp"

#include <mutex>

namespace fusile::runtime {
namespace {

/// Orphans may hold one part in this many of the memory in use.
constexpr std::uint64_t tolerated_share = 8;

}  // namespace

void orphan_list::generation::add(orphan added) {
  if (members.size() == members.capacity()) {
    drop_dead();
    members.reserve(2 * members.size() + 8);
  }
  bytes += added.bytes;
  members.push_back(std::move(added));
}

void orphan_list::generation::drop_dead() {
  std::erase_if(members, [](const orphan& next) { return next.node.expired(); });
  bytes = 0;
  for (const orphan& next : members) bytes += next.bytes;
}

void orphan_list::add(const graph::node_ptr& orphan) noexcept {
  if (mutex_.would_hang()) return;
  const std::scoped_lock lock(mutex_);
  try {
    since_latest_call_.add({orphan, orphan->bytes()});
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): see the contract.
  }
}

orphan_list::nodes orphan_list::take_due(std::uint64_t bytes_in_use) {
  const std::scoped_lock lock(mutex_);
  for (const orphan& next : before_latest_call_.members) {
    if (!next.node.expired()) older_.add(next);
  }
  before_latest_call_.members.clear();
  before_latest_call_.bytes = 0;
  std::swap(before_latest_call_, since_latest_call_);

  if (older_.bytes <= bytes_in_use / tolerated_share) return {};
  older_.drop_dead();
  if (older_.bytes <= bytes_in_use / (2 * tolerated_share)) return {};
  nodes due;
  for (const orphan& next : older_.members) {
    due.push_back(next.node);
    given_.add(next);
  }
  older_ = {};
  return due;
}

orphan_list::nodes orphan_list::all() {
  const std::scoped_lock lock(mutex_);
  nodes alive;
  for (generation* each : {&given_, &older_, &before_latest_call_, &since_latest_call_}) {
    each->drop_dead();
    for (const orphan& next : each->members) alive.push_back(next.node);
  }
  return alive;
}

}  // namespace fusile::runtime
