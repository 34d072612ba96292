#pragma once

#include <set>

#include "graph/node.hpp"
#include "plan/step.hpp"

// The planner's first pass lists the nodes that the roots need, inputs before their readers, and
// notes which of them must be stored whatever it costs. For `sum(a * x + y)`:
//
//     entry 0   constant a
//     entry 1   stored x
//     entry 2   multiply 0, 1
//     entry 3   stored y
//     entry 4   add 2, 3
//     entry 5   reduction 4       will be stored
//
// The order depends on the graph's structure alone, so a program always gets the same kernels.
namespace fusile::plan {

/// What the planner knows of one node.
struct entry {
  /// Not an owner, which would disturb the count of its holders.
  graph::node* node = nullptr;
  /// One of its holders, until a step of the plan has run.
  const graph::node_ptr* holder = nullptr;
  /// The entry of each input.
  small_vector<std::uint32_t, graph::max_operands> inputs;
  /// How many edges in the list lead to the node, and whether anything else holds it too.
  std::uint32_t reads = 0;
  bool is_held_outside = false;
  /// Whether some reader takes it as a table or a whole buffer.
  bool is_table = false;
  /// Whether there is memory to spare for storing it, should that save time.
  bool has_room = false;
  /// The numbers of the buffer of its first output, and of the first launch value that it holds.
  std::uint32_t first_buffer = 0;
  value_ref first_value;
  /// Whether the plan gives the node buffers of its own.
  bool will_store = false;
  /// If it does not, the share of the node's elements that its steps compute.
  float share_computed = 0;
  /// If it is a reduction that fuses as a map does, the elements of each result; see
  /// plan/unrolling.hpp. Otherwise 0.
  std::uint8_t unrolled_elements = 0;

  /// `node::times_computed`, as far as it matters to a plan.
  enum class history : std::uint8_t { never, in_part, in_full, often };
  history computed() const;

  /// Whether steps other than its own read it from memory.
  bool has_buffer() const { return will_store || node->is_stored(); }
  buffer_ref buffer(std::size_t output) const;

  bool is_unrolled() const { return unrolled_elements > 0; }
  bool can_fuse() const { return is_unrolled() || node->can_fuse(); }
};

struct topological_order {
  /// Lists a graph in place of the last one, whose memory it uses again.
  ///
  /// What must be stored are the roots that have elements, entries that cannot fuse, and inputs
  /// that are not streamed, but for tables that may be inlined or of which only a few elements are
  /// read.
  void list(std::span<const graph::node_ptr> roots, std::uint64_t spare_bytes = UINT64_MAX);

  std::size_t size() const { return entries.size(); }
  entry& operator[](std::size_t number) { return entries[number]; }
  const entry& operator[](std::size_t number) const { return entries[number]; }

  /// The entries that a step which computes `members` reads from earlier steps of the schedule.
  std::set<std::size_t> entries_read_by(std::span<const std::size_t> members) const;

  std::vector<entry> entries;
  /// The entries from here on are needed only by status words.
  std::size_t first_check_entry = 0;
  /// The nodes' outputs, which are the first buffers of a schedule.
  std::uint32_t buffer_count = 0;
  /// The numbers in the nodes that a plan does not depend on, such as scalars and the positions of
  /// random draws. They are the first launch values of a schedule.
  std::vector<std::uint64_t> node_values;
  /// Whether the device may find a fault in a traced loop only after its step has written. Such a
  /// step must then leave its inputs whole.
  bool may_fail_after_writing = false;
};

}  // namespace fusile::plan
