#pragma once

#include "plan/backlog.hpp"
#include "plan/loop_history.hpp"

// This pass divides a backlog into the segments that are planned and run one after another. A loop
// is divided between its turns, so that all segments get the same few kernels, and each frees what
// the one before it left:
//
//     x = x * a + b, 100 times               turns that fuse go 64 and 36 to a segment
//     x = x / vector_norm(x), 100 times      each turn is a segment
//
// Other work is divided only if it is too much for one plan, and then where the least is stored.
namespace fusile::plan {

/// What one plan may weigh. An operation or a scalar weighs about 1 and a stored array 8, so that a
/// kernel stays quick to compile.
inline constexpr int max_segment_weight = 320;

/// What a node adds to that, its inputs aside.
int weight_of(const graph::node& weighed);

class segmenter {
 public:
  /// Turns share a kernel until it has about `unrolled_instructions`. The work `is_in_loop` if it
  /// is known to go on from earlier turns.
  segmenter(const backlog& work, loop_history& history, int unrolled_instructions, bool is_in_loop);

  /// Where segments end among the items from `begin` up to `end`, which is itself an end only if a
  /// turn ends there. If the program is `still_recording` after those, the latest turn is left out.
  std::vector<std::size_t> ends(std::size_t begin, std::size_t end, bool still_recording);

 private:
  struct stretch {
    std::size_t begin;
    std::size_t end;
    /// Whether the program may go on with it.
    bool is_open = false;

    std::size_t size() const { return end - begin; }
  };

  /// Sums over the items before one.
  struct totals {
    std::int64_t weight = 0;
    std::int64_t instructions = 0;
    /// The arrays and slices that are loaded or kept beside the running values.
    std::int64_t streams = 0;
    /// The values that cannot fuse into their readers.
    std::int64_t barriers = 0;
  };

  enum class branches : bool { rare, common };

  call_sequence calls_in(const stretch& part) const;
  totals totals_in(const stretch& part) const;
  bool is_too_heavy(const stretch& part) const;
  std::size_t turns_per_kernel(const stretch& turn) const;
  bool does_fuse_with_turn_before(const stretch& turn) const;
  bool allows_variant(std::uint64_t loop, const stretch& part, std::uint64_t variant);

  void divide(const stretch& part, bool may_branch);
  void mark_statements();
  void divide_periodic(const stretch& part, const periodic_run& run);
  bool divide_branching(const stretch& part, bool are_regular);
  branches divide_at(const stretch& part, std::span<const std::size_t> turn_ends);
  void divide_run(const periodic_run& run, bool is_open);
  void divide_by_weight(const stretch& part);
  void add_segment(std::size_t begin, std::size_t end);

  const backlog& work_;
  loop_history& history_;
  int unrolled_instructions_;
  /// By item.
  std::vector<call_summary> calls_;
  std::vector<totals> totals_;
  std::vector<std::size_t> ends_;
  bool is_in_loop_;
};

}  // namespace fusile::plan
