#include "plan/loop_history.hpp"

#include <algorithm>
#include <utility>

namespace fusile::plan {
namespace {

constexpr std::size_t max_hashes = 128;
constexpr std::size_t max_turns = 8;

/// A variant is frequent if it makes up this many of the latest refusals.
constexpr std::ptrdiff_t frequent = 8;
constexpr std::size_t max_refusals = 16;

template <class Item>
void remember(std::deque<Item>& latest, std::size_t most, Item added) {
  latest.push_front(std::move(added));
  if (latest.size() > most) latest.pop_back();
}

}  // namespace

void loop_history::note_carried(std::uint64_t call) {
  if (!was_carried(call)) remember(carried_, max_hashes, call);
}

bool loop_history::was_carried(std::uint64_t call) const {
  return std::ranges::find(carried_, call) != carried_.end();
}

void loop_history::note_branching(std::uint64_t statement) {
  if (!was_branching(statement)) remember(branching_, max_hashes, statement);
}

bool loop_history::was_branching(std::uint64_t statement) const {
  return std::ranges::find(branching_, statement) != branching_.end();
}

bool loop_history::allows_variant(std::uint64_t loop, std::uint64_t variant, std::ptrdiff_t most) {
  const variant_key asked(loop, variant);
  if (std::ranges::count(allowed_, asked) > 0) return true;
  const bool is_allowed = std::ranges::count(allowed_, loop, &variant_key::first) < most ||
                          std::ranges::count(refused_, asked) >= frequent;
  remember(is_allowed ? allowed_ : refused_, is_allowed ? max_hashes : max_refusals, asked);
  return is_allowed;
}

void loop_history::note_turn(turn_pattern turn) {
  if (std::ranges::count(turns_, turn) == 0) remember(turns_, max_turns, std::move(turn));
}

std::vector<std::size_t> loop_history::noted_turns(call_sequence calls) const {
  for (const turn_pattern& turn : turns_) {
    if (calls.size() < 2 * turn.size()) continue;
    std::vector<std::size_t> ends = ends_of_matches(calls, turn);
    std::size_t matched = 0;
    for (std::size_t begin = 0; const std::size_t end : ends) {
      if (end - std::exchange(begin, end) == turn.size()) matched += turn.size();
    }
    // The calls may begin and end in the middle of a turn.
    if (matched > 0 && calls.size() - matched < 2 * turn.size()) return ends;
  }
  return {};
}

}  // namespace fusile::plan
