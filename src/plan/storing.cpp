#include "plan/storing.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/fail.hpp"
#include "plan/index_map.hpp"
#include "plan/unrolling.hpp"

namespace fusile::plan {
namespace {

/// A GPU runs about this many instructions in the time it takes to write an element and read it.
constexpr int cost_of_storing = 64;

/// A broadcast repeats its work many times over, so half as much is worth a launch.
constexpr int cost_worth_hoisting = 32;

/// A value that is read again is stored from this many operations on, however cheap each is.
constexpr int operations_worth_keeping = 8;

/// What a loop reads on every turn is stored from this cost on. Each further array that it is made
/// of counts as `cost_of_loading`.
constexpr int cost_worth_keeping = 24;
constexpr int cost_of_loading = 24;

/// Each way of reading a node is another copy of its code, and nested stencils multiply them.
constexpr long max_copies = 4;

/// The work that a reader takes on by fusing a node. Shared nodes count once for each path.
struct recompute_cost {
  int instructions = 0;
  int operations = 0;

  /// The elements of the largest buffer that it reads.
  std::int64_t largest_input = 0;
  /// How many of those are at least as large as the node.
  int full_inputs = 0;
  /// Whether it runs a traced loop, with nothing in between that is held outside the plan.
  bool runs_loop = false;

  /// For a node of so many elements.
  bool outgrows_inputs(std::int64_t elements) const { return elements / 4 > largest_input; }
  bool is_too_large(std::int64_t elements) const {
    return outgrows_inputs(elements) && elements > (1 << 16);
  }

  /// Whether it is stored if a step repeats it.
  bool is_worth_hoisting(std::int64_t elements) const {
    return !is_too_large(elements) && instructions >= cost_worth_hoisting;
  }
};

bool has_loop(const graph::node& asked) {
  const auto* traced = asked.get<graph::closure>();
  return traced != nullptr && traced->body.uses(graph::op::loop_begin);
}

std::vector<recompute_cost> recompute_costs(const topological_order& order) {
  constexpr int ceiling = 1 << 20;
  std::vector<recompute_cost> costs(order.size());
  for (std::size_t number = 0; number < order.size(); ++number) {
    const graph::node& weighed = *order[number].node;
    recompute_cost& total = costs[number];
    total = {weighed.own_cost(), weighed.inputs.empty() ? 0 : 1};
    total.runs_loop = has_loop(weighed);
    for (std::size_t edge = 0; edge < weighed.inputs.size(); ++edge) {
      const std::size_t input = order[number].inputs[edge];
      const std::int64_t elements = order[input].node->lengths().elements();
      const bool is_loaded =
          order[input].has_buffer() ||
          (weighed.inputs[edge].map.is_broadcast() && costs[input].is_worth_hoisting(elements));
      const recompute_cost part =
          is_loaded ? recompute_cost{.largest_input = elements} : costs[input];
      total.instructions = std::min(total.instructions + part.instructions, ceiling);
      total.operations = std::min(total.operations + part.operations, ceiling);
      total.largest_input = std::max(total.largest_input, part.largest_input);
      const bool is_full = part.largest_input >= weighed.lengths().elements();
      const int loads = is_loaded ? 1 : part.full_inputs;
      total.full_inputs = std::min(total.full_inputs + (is_full ? loads : 0), ceiling / 64);
      total.runs_loop = total.runs_loop || (part.runs_loop && !order[input].is_held_outside);
    }
    if (order[number].is_unrolled()) {
      total.instructions = std::min(unrolled_cost(order[number], total.instructions), ceiling);
    }
  }
  return costs;
}

/// How the steps reach one node.
struct readers {
  std::vector<std::size_t> maps;

  /// Whether one of them is work that no kernel has done before.
  bool include_new_work = false;
  /// Whether one of them takes it as a table that may be inlined.
  bool include_inlined_read = false;
  /// The first two of the stored entries that they compute.
  small_vector<std::size_t, 2> results;

  void add_results(const readers& other) {
    for (const std::size_t result : other.results) {
      if (results.size() < 2 && std::ranges::count(results, result) == 0) results.push_back(result);
    }
  }
};

float share_computed(const graph::node& read, const readers& users, const index_map_table& maps) {
  double elements = 0;
  for (const std::size_t number : users.maps)
    elements += double(maps[number].from.lengths.elements());
  return float(std::min(elements / double(read.lengths().elements()), 1.0));
}

/// The parts that an unrolled reduction reads make one copy together.
long copies_in_one_step(const readers& users, const index_map_table& maps) {
  double most = 0;
  for (const std::size_t number : users.maps) {
    double copies = 0;
    for (const std::size_t other : users.maps) {
      if (maps[other].from == maps[number].from) copies += 1.0 / maps[other].parts;
    }
    most = std::max(most, copies);
  }
  return std::lround(most);
}

/// The index maps that lead on from `from` through one input of an entry.
std::vector<std::size_t> maps_through(index_map_table& maps, std::size_t from,
                                      const topological_order& order, std::size_t number,
                                      std::size_t input) {
  const entry& reader = order[number];
  if (!reader.node->streams(input)) {
    const std::size_t table = reader.inputs[input];
    return {reader.node->get<graph::closure>()->inlines_tables
                ? maps.start_read(*order[table].node, maps[from].from)
                : maps.start(space_of(order, table))};
  }
  std::vector<std::size_t> onward(std::max<int>(reader.unrolled_elements, 1));
  for (int element = 0; element < std::ssize(onward); ++element) {
    onward[element] = maps.follow(from, order, number, input, element);
  }
  return onward;
}

/// Whether the value is likely to be wanted so often that it is worth memory of any size.
bool is_worth_keeping(const entry& candidate, const recompute_cost& work, const readers& users) {
  if (!candidate.has_room) return false;
  if (work.runs_loop && (candidate.is_held_outside || users.results.size() > 1)) {
    return candidate.share_computed >= 0.5F || candidate.computed() >= entry::history::in_full;
  }
  return candidate.computed() == entry::history::often && users.include_new_work &&
         work.instructions + cost_of_loading * std::max(work.full_inputs - 1, 0) >=
             cost_worth_keeping;
}

bool is_worth_storing(const entry& candidate, const recompute_cost& work, const readers& users,
                      const index_map_table& maps) {
  if (is_worth_keeping(candidate, work, users)) return true;
  const long copies = copies_in_one_step(users, maps);
  const bool repeats =
      std::ranges::any_of(users.maps, [&](std::size_t number) { return maps[number].repeats(); });
  if (copies > max_copies) return true;
  if (users.include_inlined_read && work.instructions >= cost_of_storing) return true;

  const std::int64_t elements = candidate.node->lengths().elements();
  // A reduction that stayed pending would keep its larger input alive.
  if (candidate.is_unrolled() && candidate.is_held_outside && elements <= work.largest_input) {
    return true;
  }
  if (work.is_too_large(elements)) return false;
  if (repeats && work.is_worth_hoisting(elements)) return true;
  if (copies > 1) return !work.outgrows_inputs(elements);
  if (users.maps.size() > 1 && work.instructions >= cost_of_storing) return true;

  const bool is_wanted_again =
      candidate.computed() != entry::history::never && users.include_new_work;
  return is_wanted_again &&
         (work.instructions >= cost_of_storing || work.operations >= operations_worth_keeping);
}

}  // namespace

void choose_stored(topological_order& order) {
  index_map_table maps;
  const std::vector<recompute_cost> costs = recompute_costs(order);
  std::vector<readers> readers_of(order.size());

  for (std::size_t number = order.size(); number-- > 0;) {
    entry& current = order[number];
    const graph::node& reader = *current.node;
    if (reader.inputs.empty()) continue;

    readers& users = readers_of[number];
    current.share_computed = share_computed(reader, users, maps);
    current.will_store =
        current.will_store || is_worth_storing(current, costs[number], users, maps);
    if (current.will_store) {
      users.maps = {maps.start(space_of(order, number))};
      // A status word joins the step of the result that it checks.
      users.results.clear();
      if (reader.get<graph::status>() == nullptr) users.results.push_back(number);
    }

    for (std::size_t input = 0; input < reader.inputs.size(); ++input) {
      const entry& read = order[current.inputs[input]];
      if (read.has_buffer() || read.node->is_generator()) continue;
      readers& onward = readers_of[current.inputs[input]];
      onward.include_new_work =
          onward.include_new_work || current.computed() == entry::history::never;
      onward.add_results(users);
      if (!reader.streams(input) && reader.get<graph::closure>()->inlines_tables) {
        onward.include_inlined_read = true;
      }
      for (const std::size_t from : users.maps) {
        for (const std::size_t to : maps_through(maps, from, order, number, input)) {
          if (std::ranges::count(onward.maps, to) == 0) onward.maps.push_back(to);
        }
      }
    }
  }
}

void store_half_of(topological_order& order, std::size_t top) {
  std::vector<bool> is_reached(top + 1);
  std::vector<std::size_t> fused;
  is_reached[top] = true;
  for (std::size_t number = top + 1; number-- > 0;) {
    const entry& current = order[number];
    if (!is_reached[number]) continue;
    if (number != top) {
      if (current.has_buffer() || current.node->is_generator()) continue;
      fused.push_back(number);
    }
    // Each of its elements has sources of its own.
    if (current.is_unrolled()) return fold_instead(order[number]);
    for (const std::size_t input : current.inputs) is_reached[input] = true;
  }
  if (fused.empty()) {
    fail("one function with {} arrays needs more than a kernel's {} bytes of parameters; split it",
         order[top].inputs.size(), 8 * max_parameter_words);
  }

  const std::vector<recompute_cost> costs = recompute_costs(order);
  const auto distance_from_half = [&](std::size_t number) {
    return std::abs(2 * costs[number].operations - costs[top].operations);
  };
  order[std::ranges::min(fused, {}, distance_from_half)].will_store = true;
}

}  // namespace fusile::plan
