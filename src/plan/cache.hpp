#pragma once

#include <map>
#include <optional>

#include "plan/schedule.hpp"
#include "plan/signature.hpp"

namespace fusile::plan {

/// Remembers schedules, since planning takes longer than a small kernel runs. One serves every
/// graph that differs from the first only in its data and its scalars.
class schedule_cache {
 public:
  /// What `make_schedule` gives.
  schedule schedule_for(std::span<const graph::node_ptr> roots);

  std::size_t size() const { return known_.size(); }

 private:
  /// A schedule that holds no node.
  struct pattern {
    std::vector<step> steps;

    /// The survey's entry for each slot of the steps in turn, and for each fused node.
    std::vector<std::optional<std::size_t>> slot_entries;
    std::vector<std::size_t> fused_entries;

    /// For each scalar of the steps in turn, its number among the graph's, if it is one of those.
    std::vector<std::optional<std::size_t>> scalar_numbers;
  };

  /// Any order will do, and this one is quick.
  struct by_bytes {
    bool operator()(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b) const;
  };

  void remember(const schedule& planned, const survey& nodes);
  schedule recall(const pattern& known, const survey& nodes) const;

  std::map<std::vector<std::uint64_t>, pattern, by_bytes> known_;
  std::size_t weight_ = 0;

  /// Of the latest graph. A member, so that its memory is used again.
  signature latest_;
};

}  // namespace fusile::plan
