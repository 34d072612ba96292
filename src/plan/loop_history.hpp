#pragma once

#include <deque>

#include "plan/repetition.hpp"

namespace fusile::plan {

/// What a device has learnt about a program's loops. A backlog shows only a few turns, and this
/// makes the next ones get the same kernels. It holds hashes, and only the latest few of each kind.
class loop_history {
 public:
  /// Notes a call whose result outlived its turn, so that the next turn's can be stored at once.
  void note_carried(std::uint64_t call);
  bool was_carried(std::uint64_t call) const;

  /// Whether one more variant of a loop may have kernels of its own, in the hope that it recurs. A
  /// variant is a number of turns, or a sequence of branches. Past `most`, only a frequent one may.
  bool allows_variant(std::uint64_t loop, std::uint64_t variant, std::ptrdiff_t most);

  /// Notes a statement of a loop in which the host often branches, so that a few equal turns of it
  /// are known to be chance.
  void note_branching(std::uint64_t statement);
  bool was_branching(std::uint64_t statement) const;

  /// Notes a turn of several steps, so that it is known again where too few are pending to show a
  /// period.
  void note_turn(turn_pattern turn);

  /// The ends of such turns in `calls`, or none unless they make up most of those.
  std::vector<std::size_t> noted_turns(call_sequence calls) const;

 private:
  using variant_key = std::pair<std::uint64_t, std::uint64_t>;

  std::deque<std::uint64_t> carried_;
  std::deque<std::uint64_t> branching_;
  std::deque<variant_key> allowed_;
  std::deque<variant_key> refused_;
  std::deque<turn_pattern> turns_;
};

}  // namespace fusile::plan
