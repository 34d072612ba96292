#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "graph/node.hpp"

// The backlog is the pending work around some nodes, in the order in which the program asked for
// it. Beside what those nodes need, it holds what else has been built on the same values. After
// two turns of `x = sin(x); total += x`, that of `x` is:
//
//     item 0   stored x         no handle
//     item 1   stored total     no handle
//     item 2   sin 0            no handle
//     item 3   add 1, 2         no handle
//     item 4   sin 2            handle, wanted
//     item 5   add 3, 4         handle
namespace fusile::plan {

/// A pending node, or a stored one that some of those read. Generators are left out.
struct backlog_item {
  graph::node* node = nullptr;
  /// One of the node's holders, which lasts as long as the backlog and the graph do.
  const graph::node_ptr* holder = nullptr;
  /// The item of each input that is not a generator.
  std::span<std::uint32_t> inputs;
  /// The last item that reads it, or itself.
  std::uint32_t last_reader = 0;
  /// How many edges lead to it.
  std::uint32_t reads = 0;
  std::uint64_t bytes = 0;
  /// As it was when the backlog was gathered: another thread may drop a handle at any time.
  bool has_handle = false;
  bool is_seed = false;
};

/// Appends the pending readers of a node to a list.
using reader_finder = std::function<void(graph::node&, std::vector<graph::node_ptr>&)>;

struct backlog {
  /// Gathers what the seeds need and, if there is a finder, the pending work that shares values
  /// with that.
  backlog(std::span<const graph::node_ptr> seeds, const reader_finder& find_readers);
  backlog(const backlog&) = delete;
  backlog& operator=(const backlog&) = delete;

  std::size_t size() const { return items.size(); }
  const backlog_item& operator[](std::size_t number) const { return items[number]; }

  /// The item of one of the inputs of an item's node, which must not be a generator.
  std::uint32_t item_of(const graph::view& input) const { return input.source->place_in_walk; }

  /// The stored nodes, and then the pending ones. Those are in call order, except that a small
  /// expression which waits long for its only reader stands right before that.
  std::vector<backlog_item> items;
  std::size_t first_pending = 0;

 private:
  void search(std::span<const graph::node_ptr> seeds, const reader_finder& find_readers);

  /// What the items' `inputs` and `holder`s point to.
  std::vector<std::uint32_t> edges_;
  std::deque<graph::node_ptr> readers_;
};

/// The seeds of each long chain of work that shares no pending value with the rest, and at last all
/// the others. The loops of one program may have been run up to different turns, so each has to be
/// divided by itself.
std::vector<std::vector<graph::node_ptr>> independent_seeds(const backlog& work);

}  // namespace fusile::plan
