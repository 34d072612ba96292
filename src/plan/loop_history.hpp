#pragma once

#include <algorithm>
#include <deque>

#include "plan/repetition.hpp"

namespace fusile::plan {

/// What a device has learnt about a program's loops. A backlog shows only a few turns, and this
/// makes the next ones get the same kernels. It holds hashes, and only the latest few of each kind.
class loop_history {
 public:
  /// Notes a call whose result outlived its turn, so that the next turn's can be stored at once.
  void note_carried(std::uint64_t call);
  bool was_carried(std::uint64_t call) const { return std::ranges::count(carried_, call) > 0; }

  /// Whether so many of these turns may share a kernel. That is refused to a new number once a few
  /// have been allowed, as for an inner loop whose length varies.
  bool allows_unrolling(std::uint64_t turn, std::size_t count);

  /// The ends of the turns in `calls`, by anchors that have served such turns before, or none.
  std::vector<std::size_t> known_turns(call_sequence calls);

  /// Likewise, by new anchors.
  std::vector<std::size_t> learn_turns(call_sequence calls);

  /// Likewise, but only if these calls are one more in a row of sequences that do not repeat, as
  /// when the host branches several times between two reads. `serial` is that of the first call.
  std::vector<std::size_t> turns_if_unsettled(call_sequence calls, std::uint64_t serial);

 private:
  struct branching_loop {
    anchor_set anchors;
    /// The structure of each kind of turn.
    std::deque<std::uint64_t> turns;
  };

  struct sequence {
    std::uint64_t structure;
    std::uint64_t serial;
    std::vector<call_summary> calls;
    bool was_run_whole;
  };

  bool learn(call_sequence sample);
  std::vector<call_summary> latest_in_a_row() const;

  std::deque<std::uint64_t> carried_;
  std::deque<std::pair<std::uint64_t, std::size_t>> unrolled_;
  std::deque<branching_loop> branching_;
  std::deque<sequence> sequences_;
};

}  // namespace fusile::plan
