#pragma once

#include <map>

#include "plan/schedule.hpp"
#include "runtime/backend.hpp"

namespace fusile::runtime {

/// A schedule, and its steps as the back end has prepared them.
struct cached_schedule {
  explicit cached_schedule(plan::schedule made)
      : planned(std::move(made)), prepared(planned.steps.size()) {}

  /// Step `number` for the alignment of the latest values, or null.
  prepared_step* find_prepared(std::size_t number) const;

  plan::schedule planned;
  /// For each step.
  std::vector<std::vector<std::pair<plan::alignment, std::unique_ptr<prepared_step>>>> prepared;
  std::uint64_t last_use = 0;
  /// The length of its graph's signature, as a measure of its memory.
  std::size_t weight = 0;
};

/// Remembers schedules, since planning takes longer than a small kernel runs. One serves every
/// graph that differs from the first only in its data, its scalars, its random draws and where its
/// slices lie.
class schedule_cache {
 public:
  /// A schedule with the values of this graph. Unless it `may_plan`, null if none is known.
  std::shared_ptr<cached_schedule> schedule_for(plan::topological_order& order,
                                                bool may_plan = true);

  std::size_t size() const { return known_.size(); }

  /// Forgets the half that was used longest ago.
  void drop_older_half();

 private:
  /// A signature has several schedules if they make different assumptions about offsets.
  std::multimap<structure_key, std::shared_ptr<cached_schedule>> known_;
  std::uint64_t uses_ = 0;
  std::size_t weight_ = 0;
  /// Of the latest graph. A member, so that its memory is used again.
  std::vector<std::uint64_t> signature_;
};

}  // namespace fusile::runtime
