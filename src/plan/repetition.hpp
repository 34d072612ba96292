#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Finds the turns of a loop in a sequence of calls, which is all that is left of the loop. With a
// letter for each call, and a semicolon where a variable was overwritten:
//
//     all turns are alike     x y | a b c | a b c | a b c | z        by the period
//     the host branches       a; b c; | a; d; | a; d; | a; b c;      before a statement that all
//     have nothing is common       b c; | d; | d; | b c;                  after each statement
namespace fusile::plan {

/// All that the search knows of a call.
struct call_summary {
  std::uint32_t hash = 0;
  /// For its first inputs, how many calls ago each was last made or read, or 0 if never.
  std::array<std::uint16_t, 4> input_ages{};
  /// How many calls later its result is last read.
  std::uint32_t lifetime = 0;
  float bytes = 0;
  bool ends_statement = false;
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

/// The hashes of the calls of one turn.
using turn_pattern = std::vector<std::uint32_t>;

/// The ends of all such turns, and of what lies between them. One is known to start at `first`.
std::vector<std::size_t> ends_of_matches(call_sequence calls, const turn_pattern& turn,
                                         std::size_t first = 0);

/// What the statements in some calls show of a loop.
struct branching_run {
  /// The end of each turn. What follows the last is no whole turn.
  std::vector<std::size_t> ends;
  /// The hashes of the statements that repeat, in rising order.
  std::vector<std::uint64_t> statements;
};

/// The turns, if most of the calls lie in statements that repeat.
std::optional<branching_run> find_branching_turns(call_sequence calls);

}  // namespace fusile::plan
