#include "plan/backlog.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace fusile::plan {
namespace {

using graph::node;
using graph::node_ptr;

/// A value that outlasts a few searches is no state of a loop, but something that a loop reads. It
/// may have any number of readers, which must not be searched again and again.
constexpr int max_searches_with_handle = 4;
constexpr int max_searches_without_handle = 16;

/// An expression of up to this many calls moves to its only reader, if that lies this far ahead.
/// So the pieces of a `concat` are computed straight into the result.
constexpr int max_moved_calls = 32;
constexpr std::uint32_t min_moved_distance = 64;

bool may_search_readers(node& met) {
  if (!met.is_stored() && !met.has_handle()) return true;
  if (met.is_stored() && met.has_handle() && !met.is_carried) return false;
  const int most = met.has_handle() ? max_searches_with_handle : max_searches_without_handle;
  if (met.searches >= most) return false;
  ++met.searches;
  return true;
}

/// The nodes, in the order in which a search meets them.
std::vector<backlog_item> search(std::span<const node_ptr> seeds,
                                 const reader_finder& find_readers) {
  std::vector<backlog_item> found;
  const auto number_of = [&](const node_ptr& owner) {
    node& met = *owner;
    if (met.place_in_walk >= found.size() || found[met.place_in_walk].node != owner) {
      met.place_in_walk = found.size();
      found.push_back({.node = owner, .bytes = met.bytes(), .has_handle = met.has_handle()});
    }
    return met.place_in_walk;
  };
  for (const node_ptr& seed : seeds) {
    if (seed->is_generator()) continue;
    const std::uint32_t number = number_of(seed);
    found[number].is_seed = true;
  }
  std::vector<node_ptr> readers;
  for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(*-loop-convert): it grows.
    node& current = *found[next].node;
    for (const graph::view& input : current.inputs) {
      if (input.source->is_generator()) continue;
      const std::uint32_t number = number_of(input.source);
      found[next].inputs.push_back(number);
    }
    if (!find_readers || !may_search_readers(current)) continue;
    readers.clear();
    find_readers(current, readers);
    for (const node_ptr& reader : readers) number_of(reader);
  }
  return found;
}

/// Keeps the items with these numbers, in this order.
void rearrange(std::vector<backlog_item>& items, std::span<const std::uint32_t> order) {
  std::vector<std::uint32_t> places(items.size());
  std::vector<backlog_item> arranged;
  arranged.reserve(order.size());
  for (const std::uint32_t old : order) {
    const auto place = static_cast<std::uint32_t>(arranged.size());
    backlog_item& item = arranged.emplace_back(std::move(items[old]));
    item.node->place_in_walk = item.last_reader = places[old] = place;
    item.reads = 0;
    for (std::uint32_t& input : item.inputs) {
      input = places[input];
      arranged[input].last_reader = place;
      ++arranged[input].reads;
    }
  }
  items = std::move(arranged);
}

/// The stored items and then the pending ones by their calls, less those that only a deferred
/// check holds, in case it is narrowed.
std::vector<std::uint32_t> call_order(const std::vector<backlog_item>& found) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> calls;
  calls.reserve(found.size());
  // Backwards, since a search mostly meets the latest calls first.
  for (std::size_t number = found.size(); number-- > 0;) {
    const node& met = *found[number].node;
    calls.emplace_back(met.is_stored() ? 0 : met.call.serial, number);
  }
  std::ranges::sort(calls);

  std::vector<bool> is_read(found.size());
  std::vector<std::uint32_t> order;
  order.reserve(found.size());
  for (std::size_t place = calls.size(); place-- > 0;) {
    const std::uint32_t number = calls[place].second;
    const backlog_item& item = found[number];
    if (!is_read[number] && !item.is_seed && !item.has_handle &&
        item.node->get<graph::status>() == nullptr) {
      continue;
    }
    order.push_back(number);
    for (const std::uint32_t input : item.inputs) is_read[input] = true;
  }
  std::ranges::reverse(order);
  return order;
}

/// The order with small expressions moved to their readers, or nothing if none moves. Only those
/// move that keep nothing alive by waiting.
std::vector<std::uint32_t> order_of_use(const std::vector<backlog_item>& items) {
  constexpr int fixed = max_moved_calls + 1;
  std::vector<int> calls(items.size());
  for (std::size_t number = 0; number < items.size(); ++number) {
    const backlog_item& item = items[number];
    if (item.node->is_stored()) {
      calls[number] = item.has_handle ? 0 : fixed;
      continue;
    }
    calls[number] = item.node->can_fuse() && !item.is_seed ? 1 : fixed;
    for (const std::uint32_t input : item.inputs) {
      calls[number] = std::min(calls[number] + calls[input], fixed);
    }
  }

  std::vector<std::uint32_t> destinations(items.size());
  bool does_any_move = false;
  for (auto number = static_cast<std::uint32_t>(items.size()); number-- > 0;) {
    const backlog_item& item = items[number];
    destinations[number] = number;
    const backlog_item& reader = items[item.last_reader];
    if (calls[number] == 0 || calls[number] == fixed || item.reads == 0 ||
        std::cmp_not_equal(std::ranges::count(reader.inputs, number), item.reads)) {
      continue;
    }
    const std::uint32_t needed = destinations[item.last_reader];
    if (needed != item.last_reader || needed - number >= min_moved_distance ||
        (reader.node->call.is_write && needed > number + 1)) {
      destinations[number] = needed;
      does_any_move = true;
    }
  }
  if (!does_any_move) return {};
  std::vector<std::uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t number) { return destinations[number]; });
  return order;
}

}  // namespace

backlog::backlog(std::span<const node_ptr> seeds, const reader_finder& find_readers)
    : items(search(seeds, find_readers)) {
  rearrange(items, call_order(items));
  if (const std::vector<std::uint32_t> order = order_of_use(items); !order.empty()) {
    rearrange(items, order);
  }
  while (first_pending < size() && items[first_pending].node->is_stored()) ++first_pending;
}

std::vector<std::vector<node_ptr>> independent_seeds(const backlog& work) {
  constexpr std::uint32_t least_depth = 16;
  // A disjoint-set forest, in which an item leads to the latest one of its set.
  std::vector<std::uint32_t> parents(work.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::uint32_t number) {
    while (parents[number] != number) number = parents[number] = parents[parents[number]];
    return number;
  };
  std::vector<std::uint32_t> depths(work.size());
  for (auto number = static_cast<std::uint32_t>(work.first_pending); number < work.size(); ++number) {
    for (const std::uint32_t input : work[number].inputs) {
      if (input < work.first_pending && work[input].has_handle) continue;
      depths[number] = std::max(depths[number], depths[input] + 1);
      parents[root_of(input)] = number;
    }
  }

  std::map<std::uint32_t, std::vector<node_ptr>> chains;
  for (std::uint32_t number = 0; number < work.size(); ++number) {
    if (depths[number] >= least_depth) chains.try_emplace(root_of(number));
  }
  std::vector<node_ptr> others;
  for (std::uint32_t number = 0; number < work.size(); ++number) {
    if (!work[number].is_seed) continue;
    const auto chain = chains.find(root_of(number));
    (chain != chains.end() ? chain->second : others).push_back(work[number].node);
  }
  std::vector<std::vector<node_ptr>> groups;
  for (auto& [root, seeds] : chains) {
    if (!seeds.empty()) groups.push_back(std::move(seeds));
  }
  if (!others.empty()) groups.push_back(std::move(others));
  return groups;
}

}  // namespace fusile::plan
