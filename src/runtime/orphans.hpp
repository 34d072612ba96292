#pragma once

#include <vector>

#include "base/forks.hpp"
#include "graph/node.hpp"

namespace fusile::runtime {

/// The stored nodes that have lost their last handle, so that only pending work keeps their memory.
/// Safe from any thread.
class orphan_list {
 public:
  using nodes = std::vector<std::weak_ptr<graph::node>>;

  /// Without memory for the note, the orphan merely lives until its readers run.
  void add(const graph::node_ptr& orphan) noexcept;

  /// To be called before each evaluation or upload. Gives the orphans that have outlived a whole
  /// one, once they make up a good share of the bytes in use. Each is given only once.
  nodes take_due(std::uint64_t bytes_in_use);

  /// All that are alive, for when memory has run out.
  nodes all();

 private:
  struct orphan {
    std::weak_ptr<graph::node> node;
    std::uint64_t bytes;
  };

  /// A list that drops its dead entries before it grows.
  struct generation {
    void add(orphan added);
    void drop_dead();

    std::vector<orphan> members;
    std::uint64_t bytes = 0;
  };

  base::checked_mutex mutex_;
  generation since_latest_call_;
  generation before_latest_call_;
  generation older_;
  generation given_;
};

}  // namespace fusile::runtime
