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

/// Whether the edges that have been found leave a holder unaccounted for.
bool may_have_more_readers(const backlog_item& item) {
  const long known = item.reads + item.node->handles.load(std::memory_order_relaxed);
  return item.holder->use_count() > known || item.node->has_companion;
}

/// Keeps the items with these numbers, in this order.
void rearrange(std::vector<backlog_item>& items, std::span<const std::uint32_t> order) {
  std::vector<std::uint32_t> places(items.size());
  std::vector<backlog_item> arranged;
  arranged.reserve(order.size());
  for (const std::uint32_t old : order) {
    const auto place = static_cast<std::uint32_t>(arranged.size());
    backlog_item& item = arranged.emplace_back(items[old]);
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
  std::ranges::stable_sort(calls, {}, &std::pair<std::uint64_t, std::uint32_t>::first);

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

/// Lists the nodes in the order in which it meets them.
void backlog::search(std::span<const node_ptr> seeds, const reader_finder& find_readers) {
  const auto is_listed = [&](const node& met) {
    return met.place_in_walk < size() && items[met.place_in_walk].node == &met;
  };
  const auto item_for = [&](const node_ptr& holder) -> backlog_item& {
    node& met = *holder;
    if (is_listed(met)) return items[met.place_in_walk];
    met.place_in_walk = size();
    return items.emplace_back(backlog_item{
        .node = &met, .holder = &holder, .bytes = met.bytes(), .has_handle = met.has_handle()});
  };
  for (const node_ptr& seed : seeds) {
    if (!seed->is_generator()) item_for(seed).is_seed = true;
  }

  std::vector<std::uint32_t> edge_ends;
  std::vector<node_ptr> found;
  // Inputs first: once those are counted, most nodes are seen to have no other readers.
  for (std::size_t searched = 0; searched < size(); ++searched) {
    while (edge_ends.size() < size()) {
      for (const graph::view& input : items[edge_ends.size()].node->inputs) {
        if (input.source->is_generator()) continue;
        ++item_for(input.source).reads;
        edges_.push_back(input.source->place_in_walk);
      }
      edge_ends.push_back(edges_.size());
    }
    node& read = *items[searched].node;
    if (!find_readers || !may_have_more_readers(items[searched]) || !may_search_readers(read))
      continue;
    find_readers(read, found);
    for (node_ptr& reader : found) {
      if (!is_listed(*reader)) item_for(readers_.emplace_back(std::move(reader)));
    }
    found.clear();
  }
  for (std::size_t number = 0, begin = 0; number < size(); begin = edge_ends[number++]) {
    items[number].inputs = std::span(edges_).subspan(begin, edge_ends[number] - begin);
  }
}

backlog::backlog(std::span<const node_ptr> seeds, const reader_finder& find_readers) {
  search(seeds, find_readers);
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
  for (auto number = static_cast<std::uint32_t>(work.first_pending); number < work.size();
       ++number) {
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
    (chain != chains.end() ? chain->second : others).push_back(*work[number].holder);
  }
  std::vector<std::vector<node_ptr>> groups;
  for (auto& [root, seeds] : chains) {
    if (!seeds.empty()) groups.push_back(std::move(seeds));
  }
  if (!others.empty()) groups.push_back(std::move(others));
  return groups;
}

}  // namespace fusile::plan
