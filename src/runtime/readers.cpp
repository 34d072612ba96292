#include "runtime/readers.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

namespace fusile::runtime {
namespace {

template <class Predicate>
void drop_readers_if(graph::node& read, const Predicate& is_gone) {
  auto& readers = read.readers;
  readers.resize(std::remove_if(readers.begin(), readers.end(), is_gone) - readers.begin());
}

void append(graph::node& read, const graph::node_ptr& reader) {
  auto& readers = read.readers;
  // An array that a loop reads would otherwise collect an entry on every turn.
  if (!readers.empty() && readers.back().expired()) readers.pop_back();
  if (readers.size() >= 8 && std::has_single_bit(readers.size())) {
    const std::size_t full = readers.size();
    drop_readers_if(read, [](const auto& other) { return other.expired(); });
    // If few were dropped, the next attempt waits until the list has doubled.
    if (readers.size() > full / 2) readers.resize(full);
  }
  readers.emplace_back(reader);
}

}  // namespace

void reader_index::add(const graph::node_ptr& reader) {
  const std::scoped_lock lock(mutex_);
  for (const graph::view& input : reader->inputs) {
    if (!input.source->call.is_generator || input.source->has_memory) append(*input.source, reader);
  }
}

void reader_index::add_companion(graph::node& read, const graph::node_ptr& companion) {
  const std::scoped_lock lock(mutex_);
  append(read, companion);
  read.has_companion = true;
}

void reader_index::find(graph::node& read, std::vector<graph::node_ptr>& pending) {
  const std::scoped_lock lock(mutex_);
  drop_readers_if(read, [&](const std::weak_ptr<graph::node>& listed) {
    graph::node_ptr reader = listed.lock();
    if (!reader || reader->is_stored()) return true;
    pending.push_back(std::move(reader));
    return false;
  });
}

}  // namespace fusile::runtime
