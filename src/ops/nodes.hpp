#pragma once

#include <span>
#include <vector>

#include <fusile/array.hpp>

#include "graph/node.hpp"

// What the public operations share: from arrays to graph nodes and back. `call` is the name of the
// public function, for errors. Those that give one array for another take complex ones too.
namespace fusile::ops {

struct array_state {
  array_state(graph::view&& its_values, const device& home);
  array_state(const array_state&) = delete;
  array_state& operator=(const array_state&) = delete;
  ~array_state();

  graph::view values;
  device where;
};

array to_array(graph::view values, const device& where);

/// That of `x`, or of each of its parts.
inline const graph::layout& layout_of(const array& x) { return x.real_state().values.map; }

/// The same data as `x` through another layout.
array with_layout(const array& x, const graph::layout& map);

/// A new node. It may run older work that has piled up.
graph::node_ptr add_node(const char* call, const device& where, graph::node_kind kind,
                         graph::output_list outputs, std::vector<graph::view> inputs = {});

/// The whole of a new node with one output.
array add_array(const char* call, const device& where, graph::node_kind kind, const shape& lengths,
                dtype type, std::vector<graph::view> inputs = {});

/// `x` converted to `type`, or `x` itself.
array converted(const char* call, const array& x, dtype type);

/// `x` as all of one node's output, in order, which may take a lazy copy.
array as_whole_node(const char* call, const array& x);

/// `x`, for a step that stores all that `x` is a view of; or a lazy copy, if that would be a waste.
array worth_storing(const char* call, const array& x);

/// Whether `x` is a view of so small a share of a large array that a copy of it costs little
/// beside the memory that it would keep alive.
bool is_sliver(const array& x);

/// `value` at every coordinate of `lengths`.
graph::view constant_view(scalar value, const shape& lengths);

/// `values` repeated to fill `lengths`. Throws if it does not broadcast to them.
graph::view broadcast_view(const char* call, const graph::view& values, const shape& lengths);

}  // namespace fusile::ops
