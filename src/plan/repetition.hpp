#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Finds the turns of a loop in a sequence of calls, which is all that is left of the loop. With a
// letter for each call:
//
//     a period, if all turns are alike      x y | a b c | a b c | a b c | z
//     anchors, if the host branches         a b c | a d c | a d c | a b c      after each c
namespace fusile::plan {

/// All that the search knows of a call.
struct call_summary {
  std::uint32_t hash = 0;
  /// For its first inputs, how many calls ago each was last made or read, or 0 if never.
  std::array<std::uint16_t, 4> input_ages{};
  /// How many calls later its result is last read.
  std::uint32_t lifetime = 0;
  float bytes = 0;
  /// Whether the sequence is cut after it in any case.
  bool is_last = false;
};

using call_sequence = std::span<const call_summary>;

/// Equal for sequences that would give the same kernels if they were run alone.
std::uint64_t structure_of(call_sequence calls);

/// Whether two sequences are alike, and also read the work before them alike.
bool are_wired_alike(call_sequence a, call_sequence b);

/// For each call, the bytes that a cut after it would store.
std::vector<double> cut_bytes(call_sequence calls);

/// Equal turns, one after the other.
struct periodic_run {
  std::size_t begin;
  std::size_t period;
  std::size_t turns;

  std::size_t end() const { return begin + period * turns; }
};

/// The run that covers the middle half of the calls, if there is one. Its turns end where the least
/// is carried over.
std::optional<periodic_run> find_period(call_sequence calls);

/// The ends of all turns like those of `run`, wherever they lie, and of what lies between them.
std::vector<std::size_t> turn_ends(call_sequence calls, const periodic_run& run);

/// Hashes of the calls around a place. A turn ends wherever one of them matches.
using anchor_set = std::vector<std::uint32_t>;

/// The anchors that cut the calls into the fewest kinds of turn with the least stored in between,
/// if those turns do repeat.
std::optional<anchor_set> find_anchors(call_sequence calls);

/// Where each turn ends. The last one ends with the calls.
std::vector<std::size_t> turn_ends(call_sequence calls, const anchor_set& anchors);

}  // namespace fusile::plan
