#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/step.hpp"

namespace fusile::plan {

/// What the planner knows of one node.
struct entry {
  /// One of the pointers that own the node. A copy would disturb the count of its holders.
  const graph::node_ptr* owner = nullptr;

  /// The entry of each input.
  small_vector<std::size_t, graph::max_operands> inputs;

  /// How many handles and edges hold the node, those outside the survey included.
  long holders = 0;

  /// Whether the plan gives the node buffers of its own.
  bool will_store = false;

  graph::node& node() const { return **owner; }

  /// Whether steps other than its own read it from memory.
  bool has_buffer() const { return will_store || node().is_stored(); }
};

/// The roots and all that they need, inputs before their readers. The order depends on the graph's
/// structure alone, so that a program always gets the same kernels.
using survey = std::vector<entry>;

/// Marks what must be stored: the roots, nodes that cannot fuse, and inputs that are not
/// streamed, but for large tables of which only a few elements are read. Roots with no elements are
/// left out.
survey survey_graph(std::span<const graph::node_ptr> roots);

/// The entry of `wanted`, if it has one in the latest survey of its device.
std::optional<std::size_t> find_entry(const survey& nodes, const graph::node& wanted);

/// Whether a step computes input number `input` of `reader` element by element, rather than taking
/// its whole buffer.
bool is_streamed(const graph::node& reader, std::size_t input);

/// Whether `made` is its first input with some elements changed.
bool writes_over_input(const graph::node& made);

/// Whether `made` streams no input, so that nothing fuses into its step.
bool takes_whole_buffers(const graph::node& made);

/// Whether `made` depends on nothing but an element's position.
bool is_generator(const graph::node& made);

}  // namespace fusile::plan
