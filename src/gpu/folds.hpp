#pragma once

#include "gpu/program.hpp"

// What the steps with folds share. kernels/teams.kernel explains items, teams and splits, and
// kernels/fold.kernel chunks, batches and parts.
namespace fusile::gpu {

/// How one launch shares out its items.
struct work_partition {
  /// Teams of up to `useful_threads`, with at least `min_teams` in a group.
  work_partition(std::uint64_t useful_threads, std::uint64_t min_teams);

  std::uint64_t groups_per_split(std::uint64_t items) const {
    return divide_up(items, group_size / team_size);
  }

  std::uint64_t team_size;
  std::uint64_t splits = 1;
};

/// How the threads of a step go through the elements of its folds.
struct fold_plan {
  explicit fold_plan(const job& work);

  /// Those that kernels/teams.kernel and kernels/fold.kernel need.
  std::vector<named_constant> constants() const;

  /// Adds a launch of a skeleton that starts with kernels/teams.kernel.
  void launch(const job& work, const skeleton& code, const work_partition& partition,
              std::uint64_t length, const launch_word& partials = 0,
              bool folds_partials = false) const;

  traversal walk;
  bool is_along_kept;
  std::uint64_t results;
  /// The elements of each result.
  std::uint64_t count;
  std::uint64_t loads;
  std::uint64_t chunk;
  std::uint64_t batch_chunks;
  work_partition teams;
};

/// `locate_kept`, `locate_folded` and kernels/teams.kernel.
std::string write_teams(const job& work);

/// `State`, `identity`, `element`, `combine`, `FINISHED finish` and kernels/team_total.kernel.
std::string write_fold_functions(const job& work, const graph::function& element,
                                 const plan::fold& folding, std::string_view finished);

/// kernels/fold.kernel, which comes after those.
std::string_view fold_elements_text();

}  // namespace fusile::gpu
