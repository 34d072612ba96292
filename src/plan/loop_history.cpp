#include "plan/loop_history.hpp"

namespace fusile::plan {
namespace {

constexpr std::size_t max_hashes = 128;
constexpr std::size_t max_branching_loops = 8;
constexpr std::size_t max_sequences = 32;

/// How many kernels are spent on the hope that a loop will settle on one of them.
constexpr std::ptrdiff_t max_hopeful_kernels = 4;

/// A sequence that occurs this often among the latest is worth a kernel, whatever the others are.
constexpr std::ptrdiff_t frequent = 5;

template <class Item>
void remember(std::deque<Item>& latest, std::size_t most, Item added) {
  latest.push_front(std::move(added));
  if (latest.size() > most) latest.pop_back();
}

void remember_once(std::deque<std::uint64_t>& latest, std::uint64_t hash) {
  if (std::ranges::count(latest, hash) == 0) remember(latest, max_hashes, hash);
}

}  // namespace

void loop_history::note_carried(std::uint64_t call) { remember_once(carried_, call); }

bool loop_history::allows_unrolling(std::uint64_t turn, std::size_t count) {
  const std::pair asked(turn, count);
  if (std::ranges::count(unrolled_, asked) > 0) return true;
  if (std::ranges::count(unrolled_, turn, &decltype(asked)::first) >= max_hopeful_kernels) {
    return false;
  }
  remember(unrolled_, max_hashes, asked);
  return true;
}

bool loop_history::is_one_of_many(call_sequence calls, std::uint64_t serial) {
  const std::uint64_t structure = structure_of(calls);
  const auto is_same = [&](const sequence& other) { return other.structure == structure; };
  if (std::ranges::any_of(sequences_, [&](const sequence& other) {
        return is_same(other) && other.was_run_whole;
      })) {
    return false;
  }
  // Sequences that did repeat are not listed, but leave a gap between the serial numbers.
  std::ptrdiff_t in_a_row = 0;
  std::uint64_t later = serial;
  for (const sequence& other : sequences_) {
    if (later - other.serial >= 2 * other.calls.size()) break;
    later = other.serial;
    ++in_a_row;
  }
  const bool has_turns = !branching_.empty() && !known_turns(calls).empty() &&
                         !sequences_.empty() && !sequences_.front().was_run_whole;
  const bool is_one = (in_a_row >= max_hopeful_kernels || has_turns) &&
                      std::ranges::count_if(sequences_, is_same) < frequent;
  remember(sequences_, max_sequences, {structure, serial, {calls.begin(), calls.end()}, !is_one});
  sequences_.front().calls.back().is_last = true;
  return is_one;
}

std::vector<std::size_t> loop_history::known_turns(call_sequence calls) {
  for (branching_loop& loop : branching_) {
    std::vector<std::size_t> ends = turn_ends(calls, loop.anchors);
    std::vector<std::uint64_t> new_turns;
    std::size_t known_calls = 0;
    for (std::size_t begin = 0; const std::size_t end : ends) {
      const std::uint64_t turn = structure_of(calls.subspan(begin, end - begin));
      if (std::ranges::count(loop.turns, turn) > 0) {
        known_calls += end - begin;
      } else {
        new_turns.push_back(turn);
      }
      begin = end;
    }
    if (2 * known_calls <= calls.size()) continue;
    for (const std::uint64_t turn : new_turns) remember_once(loop.turns, turn);
    return ends;
  }
  return {};
}

std::vector<std::size_t> loop_history::learn_turns(call_sequence calls) {
  return learn(calls) ? turn_ends(calls, branching_.front().anchors) : std::vector<std::size_t>();
}

std::vector<std::size_t> loop_history::learn_turns_from_latest(call_sequence calls) {
  std::vector<call_summary> sample;
  for (std::size_t number = std::min<std::size_t>(sequences_.size(), max_hopeful_kernels + 1);
       number-- > 0;) {
    sample.insert(sample.end(), sequences_[number].calls.begin(), sequences_[number].calls.end());
  }
  if (learn(sample)) return turn_ends(calls, branching_.front().anchors);
  sequences_.front().was_run_whole = true;
  return {};
}

bool loop_history::learn(call_sequence sample) {
  std::optional<anchor_set> anchors = find_anchors(sample);
  if (!anchors) return false;
  branching_loop loop{std::move(*anchors)};
  for (std::size_t begin = 0; const std::size_t end : turn_ends(sample, loop.anchors)) {
    remember_once(loop.turns, structure_of(sample.subspan(begin, end - begin)));
    begin = end;
  }
  remember(branching_, max_branching_loops, std::move(loop));
  return true;
}

}  // namespace fusile::plan
