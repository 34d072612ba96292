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

std::vector<std::size_t> loop_history::turns_if_unsettled(call_sequence calls,
                                                          std::uint64_t serial) {
  const std::uint64_t structure = structure_of(calls);
  const auto is_same = [&](const sequence& other) { return other.structure == structure; };
  const auto has_kernels = [&](const sequence& other) { return is_same(other) && other.was_run_whole; };
  if (std::ranges::any_of(sequences_, has_kernels)) return {};

  const bool follows_divided = !sequences_.empty() && !sequences_.front().was_run_whole;
  remember(sequences_, max_sequences, {structure, serial, {calls.begin(), calls.end()}, true});
  sequences_.front().calls.back().is_last = true;
  if (std::ranges::count_if(sequences_, is_same) > frequent) return {};

  const std::vector<call_summary> sample = latest_in_a_row();
  const bool is_row_long = std::ranges::count(sample, true, &call_summary::is_last) > max_hopeful_kernels;
  if (!is_row_long && !follows_divided) return {};
  std::vector<std::size_t> ends = known_turns(calls);
  if (ends.empty() && is_row_long && learn(sample)) ends = turn_ends(calls, branching_.front().anchors);
  sequences_.front().was_run_whole = ends.empty();
  return ends;
}

/// The calls of the latest sequences, as far back as nothing much lay between them. Sequences that
/// did repeat are not listed, but leave a gap in the serial numbers.
std::vector<call_summary> loop_history::latest_in_a_row() const {
  std::vector<call_summary> calls;
  std::uint64_t later = sequences_.front().serial;
  std::ptrdiff_t count = 0;
  for (const sequence& next : sequences_) {
    if (later - next.serial >= 2 * next.calls.size() || count++ > 2 * max_hopeful_kernels) break;
    calls.insert(calls.begin(), next.calls.begin(), next.calls.end());
    later = next.serial;
  }
  return calls;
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
