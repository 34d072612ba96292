#pragma once

#include <unordered_map>

#include "plan/iteration_space.hpp"

// A fused step reaches each node through a chain of views. An index map is that chain folded into
// as little arithmetic as possible. For an `x` of shape (4, 6):
//
//     read as                            the position in x, at coordinates (i, j) or (k)
//     transpose(x)                       i + 6 * j
//     transpose(x.slice({range(1, 3)}))  6 + i + 6 * j
//     transpose(x).reshape({24})         k / 4 + 6 * (k % 4)
//
// Strides cannot express the last one, so it takes divisions.
namespace fusile::plan {

/// How a step's coordinates lead to positions in one node.
struct index_map {
  iteration_space from;
  /// From the coordinates to a position.
  graph::layout affine;
  /// Each of these takes the position so far as a row-major one, divides it into coordinates, and
  /// gives the next position.
  std::vector<graph::layout> divided = {};
  /// If set, `divided` starts not from `affine`, but from the index of this map's table read.
  std::optional<std::size_t> read = {};
  /// The `view::slice_id`s on the way. If there are any, the offsets change from launch to launch.
  small_vector<std::uint64_t, 2> slices = {};

  /// Into how many parts the unrolled reductions on the way have cut their inputs, in all. It leads
  /// to one of those parts.
  int parts = 1;

  /// The map to the node behind an edge, from this one to the node that has the edge.
  index_map through(const graph::view& edge) const;

  /// Whether the step visits some position more than once.
  bool repeats() const;

  friend bool operator==(const index_map&, const index_map&) = default;
};

/// Numbers index maps, so that equal ones are one.
class index_map_table {
 public:
  /// The map from a space's coordinates to their own row-major positions.
  std::size_t start(const iteration_space& from);

  /// A new map, from the index of one read to the table that it reads.
  std::size_t start_read(const graph::node& table, const iteration_space& from = {});

  /// Map `number`, which leads to the entry `reader`, continued through one of that one's inputs.
  /// For an unrolled reduction, it leads to this `element` of each result.
  std::size_t follow(std::size_t number, const topological_order& order, std::size_t reader,
                     std::size_t input, int element = 0);

  const index_map& operator[](std::size_t number) const { return maps_[number]; }

  /// Works the offsets out again for a graph whose slices lie elsewhere. False if that changes
  /// anything else, as when a slice now crosses the end of a row.
  bool move_slices(const topological_order& order);

 private:
  /// A call of `follow` that depended on the offset of a slice.
  struct derivation {
    std::size_t from;
    std::size_t reader;
    std::size_t input;
    int element;
    std::size_t to;
    /// Whether it made the map, rather than finding that it had one already.
    bool is_first;
  };

  std::size_t number_of(index_map wanted);

  std::vector<index_map> maps_;
  std::unordered_multimap<std::uint64_t, std::size_t> numbers_by_hash_;
  std::vector<derivation> derivations_;
};

}  // namespace fusile::plan
