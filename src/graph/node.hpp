#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "graph/recipes.hpp"

namespace fusile::graph {

struct node;
using node_ptr = std::shared_ptr<node>;

/// One output of a node, seen through a layout. Array handles and the graph's edges are both views,
/// so slicing, transposing and broadcasting add no node.
struct view {
  node_ptr source;
  std::size_t output = 0;
  layout map;

  /// All of an output, in order.
  static view whole(node_ptr source, std::size_t output = 0);

  dtype type() const;
  const shape& lengths() const { return map.lengths; }
  bool is_identity() const;
};

/// Checks of indices that must pass before the host may read a node; see ops/guards.hpp.
struct guard_list;

/// A tuple of arrays of one shape, and how to compute them. Its values never change.
///
/// All from `work` on changes on evaluation, so only the holder of the
/// device's lock may read it. Pending graphs are kept small (see `max_pending_weight`), which also
/// bounds the depth of every recursion over them, their destructors' included.
struct node {
  node(recipe how, const shape& its_lengths, dtypes its_types, std::vector<view> its_inputs = {},
       std::int64_t its_side_length = 0);

  template <class Recipe>
  const Recipe* get() const {
    return std::get_if<Recipe>(&work);
  }

  bool is_stored() const { return get<stored>() != nullptr; }

  /// Whether it is computed element by element, so that it can be part of its readers' kernels.
  bool can_fuse() const;

  /// `lengths`, unless this is the side output.
  shape lengths_of(std::size_t output) const { return is_side(output) ? side_length : lengths; }
  std::int64_t elements_of(std::size_t output) const {
    return is_side(output) ? side_length : lengths.elements();
  }
  bool is_side(std::size_t output) const { return side_length > 0 && output + 1 == types.size(); }

  /// Keeps the results, and lets go of the inputs.
  void store(std::vector<std::shared_ptr<void>> buffers);

  /// Roughly the machine instructions for one element, its inputs aside.
  int own_cost() const;

  const shape lengths;
  const dtypes types;

  /// If not zero, the last output is a side result: 1-d, and this long.
  const std::int64_t side_length;

  /// Null if there are none. Set before the node is shared.
  std::shared_ptr<const guard_list> guards;

  recipe work;
  std::vector<view> inputs;

  /// The runtime's buffer for each output, once stored.
  std::vector<std::shared_ptr<void>> results;

  /// Whether an earlier kernel computed this node without storing it.
  bool was_fused = false;

  /// Whether the memory is the user's, so that no result may take it over.
  bool is_foreign = false;

  /// Whether the user's own code is writing the memory, so that nothing may read it yet.
  bool is_lent = false;

  /// Where the planner last listed the node, which spares it a search; see `plan::find_entry`.
  std::size_t entry_number = 0;

  /// At least `pending_weight`, which is dearer to find. May be read without the lock.
  std::atomic<int> weight_bound;
};

/// The weight at which pending work is run rather than extended. An operation or a scalar weighs
/// about 1 and a stored array 8, so one kernel stays quick to compile and holds few inputs alive.
inline constexpr int max_pending_weight = 320;

/// The weight of all that `top` needs, counting shared nodes once.
int pending_weight(const node& top);

inline dtype view::type() const { return source->types[output]; }
inline bool view::is_identity() const { return map.is_identity(source->elements_of(output)); }

}  // namespace fusile::graph
