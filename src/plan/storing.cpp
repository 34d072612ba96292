#include "plan/storing.hpp"

#include <algorithm>
#include <cstdlib>

#include "graph/fail.hpp"

namespace fusile::plan {
namespace {

/// A GPU runs about this many instructions in the time it takes to write an element and read it.
constexpr int cost_of_storing = 64;

/// A broadcast repeats its work many times over, so half as much is worth a launch.
constexpr int cost_worth_hoisting = 32;

/// A loop that extends a value and reads it on each turn would get a longer kernel every time.
/// Storing the value once it has this many operations closes the cycle.
constexpr int operations_worth_keeping = 8;

/// Each way of reading a node is another copy of its code, and nested stencils multiply them.
constexpr std::size_t max_copies = 4;

/// The work that a reader takes on by fusing a node. Shared nodes count once for each path.
struct burden {
  int cost = 0;
  int operations = 0;

  /// The elements of the largest buffer that it reads.
  std::int64_t largest_input = 0;
};

std::vector<burden> weigh(const survey& nodes) {
  constexpr int ceiling = 1 << 20;
  std::vector<burden> burdens(nodes.size());
  for (std::size_t number = 0; number < nodes.size(); ++number) {
    const graph::node& weighed = nodes[number].node();
    burden& total = burdens[number];
    total = {weighed.own_cost(), weighed.inputs.empty() ? 0 : 1};
    for (const std::size_t input : nodes[number].inputs) {
      const burden part = nodes[input].has_buffer()
                              ? burden{.largest_input = nodes[input].node().lengths.elements()}
                              : burdens[input];
      total.cost = std::min(total.cost + part.cost, ceiling);
      total.operations = std::min(total.operations + part.operations, ceiling);
      total.largest_input = std::max(total.largest_input, part.largest_input);
    }
  }
  return burdens;
}

/// How the steps reach one node.
struct readers {
  std::vector<std::size_t> routes;

  /// Whether one of them is work that no kernel has done before.
  bool include_new_work = false;
};

bool is_worth_storing(const graph::node& candidate, const burden& work, const readers& users,
                      const route_table& routes) {
  std::size_t copies = 0;
  bool repeats = false;
  for (const std::size_t number : users.routes) {
    const auto shares_pass = [&](std::size_t other) {
      return routes[other].from == routes[number].from;
    };
    copies = std::max<std::size_t>(copies, std::ranges::count_if(users.routes, shares_pass));
    repeats = repeats || routes[number].repeats();
  }
  if (copies > max_copies) return true;

  const std::int64_t elements = candidate.lengths.elements();
  const bool outgrows_inputs = elements / 4 > work.largest_input;
  if (outgrows_inputs && elements > (1 << 16)) return false;
  if (repeats && work.cost >= cost_worth_hoisting) return true;
  if (copies > 1) return !outgrows_inputs;
  if (users.routes.size() > 1 && work.cost >= cost_of_storing) return true;

  const bool is_wanted_again = candidate.was_fused && users.include_new_work;
  return is_wanted_again &&
         (work.cost >= cost_of_storing || work.operations >= operations_worth_keeping);
}

}  // namespace

void choose_stored(survey& nodes, route_table& routes) {
  const std::vector<burden> burdens = weigh(nodes);
  std::vector<readers> readers_of(nodes.size());

  for (std::size_t number = nodes.size(); number-- > 0;) {
    entry& current = nodes[number];
    const graph::node& reader = current.node();
    if (reader.inputs.empty()) continue;

    readers& users = readers_of[number];
    current.will_store =
        current.will_store || is_worth_storing(reader, burdens[number], users, routes);
    if (current.will_store) users.routes = {routes.start(pass::storing(reader))};

    for (std::size_t input = 0; input < reader.inputs.size(); ++input) {
      const entry& read = nodes[current.inputs[input]];
      if (read.has_buffer() || is_generator(read.node())) continue;
      readers& onward = readers_of[current.inputs[input]];
      onward.include_new_work = onward.include_new_work || !reader.was_fused;
      for (const std::size_t from : users.routes) {
        const std::size_t to = is_streamed(reader, input)
                                   ? routes.follow(from, reader.inputs[input])
                                   : routes.start(pass::storing(read.node()));
        if (std::ranges::count(onward.routes, to) == 0) onward.routes.push_back(to);
      }
    }
  }
}

void store_half_of(survey& nodes, std::size_t top) {
  std::vector<bool> is_reached(top + 1);
  std::vector<std::size_t> fused;
  is_reached[top] = true;
  for (std::size_t number = top + 1; number-- > 0;) {
    const entry& current = nodes[number];
    if (!is_reached[number]) continue;
    if (number != top) {
      if (current.has_buffer() || is_generator(current.node())) continue;
      fused.push_back(number);
    }
    for (const std::size_t input : current.inputs) is_reached[input] = true;
  }
  if (fused.empty()) {
    fail("one function with {} arrays needs more than a kernel's {} bytes of parameters; split it",
         nodes[top].inputs.size(), 8 * max_parameter_words);
  }

  const std::vector<burden> burdens = weigh(nodes);
  const auto distance_from_half = [&](std::size_t number) {
    return std::abs(2 * burdens[number].operations - burdens[top].operations);
  };
  nodes[std::ranges::min(fused, {}, distance_from_half)].will_store = true;
}

}  // namespace fusile::plan
