#pragma once

#include "plan/backlog.hpp"
#include "plan/loop_history.hpp"
#include "plan/topological_order.hpp"

// This pass does what `eval` calls in the right places would. It turns a backlog into a list of
// cuts, each the nodes to store next. A cut lies in the past, so it is known which values later
// calls read and which have lost their handles, and those decide what is stored. For three turns of
// `x = sin(x); total += sum(x)`:
//
//     before   one plan, which computes the first sine three times
//     after    store {x, total}, store {x, total}, store {x, total}
//
// There are cuts at the end of each segment (plan/segments.hpp), wherever the program has had a
// part of the backlog evaluated, and before a small write, for what still needs the old elements.
namespace fusile::plan {

/// Why pending work is cut, which decides how much of it is run.
enum class occasion : std::uint8_t {
  /// The seeds are wanted now.
  evaluation,
  /// The seed is the latest call, and the work behind it has grown. Finished turns are run.
  growth,
  /// Only pending work holds the stored seed. That runs if it frees more than it takes.
  release,
};

struct cut_request {
  occasion reason;
  /// How many instructions a kernel needs for an element, to hide the time that its memory takes.
  int unrolled_instructions;
  /// The most bytes to take for a value that could stay pending.
  std::uint64_t spare_bytes;
  /// For `release`, the serial number of the last call to run.
  std::uint64_t last_call = UINT64_MAX;
  /// Whether the cuts will not be run, so that the nodes must stay as they are.
  bool is_dry_run = false;
};

using cut = std::vector<graph::node_ptr>;

/// The cuts, in the order in which to run them. For an evaluation, the last one holds what is to be
/// stored along with the seeds.
std::vector<cut> plan_cuts(const backlog& work, const cut_request& asked, loop_history& history);

/// Whether a write of `part` elements is worth a launch that keeps it from copying the `whole`.
bool is_small_part(std::int64_t part, std::int64_t whole);

/// Whether it is more than one plan may hold.
bool is_too_heavy(const topological_order& order);

/// Whether an evaluation needs `plan_cuts` even if a schedule for all of it is known: it goes on
/// with a loop, is too heavy, or has a write that could be kept from copying.
bool needs_cuts(const topological_order& order);

/// Whether it is long enough to hold a loop, and so needs `plan_cuts` before it is first planned.
bool may_hold_loop(const topological_order& order);

}  // namespace fusile::plan
