#pragma once

#include <vector>

#include "base/forks.hpp"
#include "graph/node.hpp"

namespace fusile::runtime {

/// Keeps the `readers` of one device's nodes. It has a lock of its own, so that recording a call
/// never waits for the device.
class reader_index {
 public:
  /// Lists a new node as a reader of each of its inputs.
  void add(const graph::node_ptr& reader);

  /// Lists a node that is to be run along with `read`, though it is no reader of it.
  void add_companion(graph::node& read, const graph::node_ptr& companion);

  /// Appends the readers that are still pending. The caller holds the device's lock.
  void find(graph::node& read, std::vector<graph::node_ptr>& pending);

 private:
  base::checked_mutex mutex_;
};

}  // namespace fusile::runtime
