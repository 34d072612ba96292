#pragma once

#include <optional>
#include <vector>

#include "graph/node.hpp"

namespace fusile::plan {

/// The kind and the index space of the step that stores a node. Maps and reductions with equal
/// passes can share a step.
struct pass {
  enum class kind : std::uint8_t { map, reduce, alone };

  static pass storing(const graph::node& result);

  kind does = kind::map;
  shape lengths;
  graph::axis_set folded;

  friend bool operator==(const pass&, const pass&) = default;
};

/// How a step's coordinates lead to positions in one node: through `direct`, and then through each
/// layout that strides could not absorb, as in a flattened transpose. Those cost divisions.
struct route {
  pass from;
  graph::layout direct;
  std::vector<graph::layout> detours;

  /// If set, the detours start not from `direct`, but from the index of this route's table read.
  std::optional<std::size_t> read;

  /// Whether the step visits some position more than once.
  bool repeats() const;

  friend bool operator==(const route&, const route&) = default;
};

/// Numbers routes, so that equal ones are one.
class route_table {
 public:
  /// The route from a pass's coordinates to their own row-major positions.
  std::size_t start(const pass& from);

  /// A new route, from the index of one read to the table that it reads.
  std::size_t start_read(const graph::node& table);

  /// The route to the node behind `edge`, from that to the node that has the edge.
  std::size_t follow(std::size_t number, const graph::view& edge);

  const route& operator[](std::size_t number) const { return routes_[number]; }

 private:
  std::size_t number_of(route wanted);

  std::vector<route> routes_;
};

}  // namespace fusile::plan
