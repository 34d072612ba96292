#pragma once

#include "lift/program.hpp"

// The loops of a program, and what flows out of its blocks and loops. A kernel has no jumps, so the
// lifter runs the blocks of each loop in one fixed order, each under the condition that control
// reaches it.
namespace fusile::lift {

/// The whole program, or one natural loop.
struct region {
  /// A block of the region itself, or the header of a loop directly inside it.
  struct member {
    block_id first;
    /// The number of that loop.
    std::optional<std::size_t> loop = {};
    /// An earlier member that runs exactly when this one does.
    std::optional<block_id> runs_with = {};
  };

  std::vector<member> members;
  /// The values and the edges that are made inside it and used outside.
  std::vector<value_id> exports;
};

struct structure {
  explicit structure(const program& code);

  struct edge {
    block_id from;
    /// The condition under which it is taken is kept like a value, under this number.
    value_id taken;
  };

  value_id edge_id(block_id from, std::size_t successor) const {
    return first_edge + 2 * from + successor;
  }

  /// The first is the whole program.
  std::vector<region> regions;
  /// By block: the edges that lead to it, the values that other blocks use, and roughly its
  /// instructions.
  std::vector<std::vector<edge>> incoming;
  std::vector<std::vector<value_id>> exports;
  std::vector<int> costs;
  value_id first_edge;
};

}  // namespace fusile::lift
