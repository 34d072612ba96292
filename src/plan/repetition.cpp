#include "plan/repetition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "graph/call_record.hpp"

namespace fusile::plan {
namespace {

using graph::mixed;

/// Fewer may be chance, as in `a * b + c * d + e * f`.
constexpr std::size_t min_turns = 4;

/// How many of the commonest statements are tried as the start or the end of a turn.
constexpr std::size_t max_anchors = 8;

bool is_wired_alike(const call_summary& a, const call_summary& b) {
  return a.hash == b.hash && a.input_ages == b.input_ages;
}

/// By the failure function of Knuth, Morris and Pratt.
std::size_t shortest_period(call_sequence calls) {
  std::vector<std::uint32_t> border(calls.size());
  for (std::size_t next = 1, length = 0; next < calls.size(); ++next) {
    while (length > 0 && !is_wired_alike(calls[next], calls[length])) length = border[length - 1];
    if (is_wired_alike(calls[next], calls[length])) ++length;
    border[next] = length;
  }
  return calls.size() - border.back();
}

struct statement {
  std::uint64_t hash = 0;
  std::size_t end = 0;
  /// How often its hash occurs, and one past the number of the last statement before it with that.
  std::size_t count = 0;
  std::size_t after_previous = 0;
};

std::vector<statement> statements_of(call_sequence calls) {
  std::vector<statement> all;
  std::unordered_map<std::uint64_t, std::size_t> after_latest;
  std::uint64_t hash = 0;
  for (std::size_t end = 1; end <= calls.size(); ++end) {
    hash = mixed(hash, calls[end - 1].hash);
    if (!calls[end - 1].ends_statement && end < calls.size()) continue;
    const std::size_t previous = std::exchange(after_latest[hash], all.size() + 1);
    all.push_back(
        {std::exchange(hash, 0), end, previous == 0 ? 1 : all[previous - 1].count + 1, previous});
  }
  for (const statement& later : all | std::views::reverse) {
    if (later.after_previous > 0) all[later.after_previous - 1].count = later.count;
  }
  return all;
}

/// Turns that each begin, or each end, with one statement.
struct anchored_turns {
  std::vector<std::size_t> ends;
  /// Less is better: the turns begin where the calls do, store little, and end where the calls do.
  std::tuple<bool, double, std::size_t> rank;
};

/// None if a statement would then occur twice in one turn. Such a turn is really several, and
/// there would be no end to its variants.
std::optional<anchored_turns> turns_around(std::span<const statement> all, std::uint64_t anchor,
                                           bool is_first_of_turn, std::span<const double> stored) {
  anchored_turns turns;
  std::vector<std::uint64_t> kinds{0};
  double bytes = 0;
  for (std::size_t number = 0, begin = 0; number < all.size(); ++number) {
    if (all[number].after_previous > begin) return {};
    kinds.back() = mixed(kinds.back(), all[number].hash);
    const std::size_t marked = is_first_of_turn ? number + 1 : number;
    if (marked == all.size() || all[marked].hash != anchor) continue;
    turns.ends.push_back(all[number].end);
    bytes += stored[all[number].end - 1];
    kinds.push_back(0);
    begin = number + 1;
  }
  const bool starts_with_turn =
      is_first_of_turn ? all.front().hash == anchor : std::ranges::count(kinds, kinds.front()) > 1;
  turns.rank = {!starts_with_turn, std::round(8 * std::log2(1 + bytes / double(turns.ends.size()))),
                all.back().end - turns.ends.back()};
  return turns;
}

}  // namespace

std::uint64_t structure_of(call_sequence calls) {
  std::uint64_t hash = 0;
  for (std::size_t place = 0; place < calls.size(); ++place) {
    const call_summary& call = calls[place];
    std::uint64_t wiring = place + call.lifetime >= calls.size() ? 1 : 0;
    for (const std::uint16_t age : call.input_ages)
      wiring = 257 * wiring + (age <= place ? age : 0);
    hash = mixed(hash, wiring << 32U ^ call.hash);
  }
  return hash;
}

bool are_wired_alike(call_sequence a, call_sequence b) {
  return std::ranges::equal(a, b, is_wired_alike);
}

std::vector<double> cut_bytes(call_sequence calls) {
  std::vector<double> changes(calls.size());
  for (std::size_t place = 0; place < calls.size(); ++place) {
    const call_summary& call = calls[place];
    changes[place] += call.bytes;
    if (place + call.lifetime < calls.size()) changes[place + call.lifetime] -= call.bytes;
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

std::optional<periodic_run> find_period(call_sequence calls) {
  if (calls.size() < min_turns) return {};
  std::size_t begin = calls.size() / 4;
  std::size_t end = calls.size() - begin;
  const std::size_t period = shortest_period(calls.subspan(begin, end - begin));
  if (2 * period > end - begin) return {};
  while (end < calls.size() && is_wired_alike(calls[end], calls[end - period])) ++end;
  while (begin > 0 && is_wired_alike(calls[begin - 1], calls[begin - 1 + period])) --begin;
  // The first turn finds its inputs elsewhere than the others do.
  const std::size_t steady = begin;
  while (begin > 0 && steady - begin < period &&
         calls[begin - 1].hash == calls[begin - 1 + period].hash) {
    --begin;
  }
  if (end - begin < min_turns * period) return {};

  const std::vector<double> stored = cut_bytes(calls);
  const auto rank_of = [&, end_of_second = begin + 2 * period - 1](std::size_t shift) {
    return std::pair(stored[end_of_second + shift], !calls[end_of_second + shift].ends_statement);
  };
  begin += std::ranges::min(std::views::iota(std::size_t{0}, period), {}, rank_of);
  return periodic_run{begin, period, (end - begin) / period};
}

std::vector<std::size_t> ends_of_matches(call_sequence calls, const turn_pattern& turn,
                                         std::size_t first) {
  const auto is_turn = [&](std::size_t begin) {
    return std::ranges::equal(calls.subspan(begin, turn.size()), turn, {}, &call_summary::hash);
  };
  std::vector<std::size_t> ends;
  const auto add_turns = [&](std::size_t begin, std::size_t end) {
    while (begin + turn.size() <= end) {
      if (!is_turn(begin)) {
        ++begin;
        continue;
      }
      if (begin > (ends.empty() ? 0 : ends.back())) ends.push_back(begin);
      ends.push_back(begin += turn.size());
    }
  };
  add_turns(0, first);
  add_turns(first, calls.size());
  return ends;
}

std::optional<branching_run> find_branching_turns(call_sequence calls) {
  const std::vector<statement> all = statements_of(calls);
  std::vector<std::pair<std::size_t, std::uint64_t>> repeated;
  std::size_t repeated_calls = 0;
  for (std::size_t begin = 0; const statement& next : all) {
    if (next.count > 1) repeated_calls += next.end - begin;
    if (next.count > 1 && next.after_previous == 0) repeated.emplace_back(next.count, next.hash);
    begin = next.end;
  }
  std::ranges::sort(repeated, std::greater());
  // One turn may well hold a statement twice.
  if (2 * repeated_calls <= calls.size() || repeated.front().first < 3) return {};
  branching_run found;
  for (const auto& [count, hash] : repeated) found.statements.push_back(hash);
  std::ranges::sort(found.statements);

  // A statement that is in every turn is among the commonest, though the ends may cut off one.
  const std::vector<double> stored = cut_bytes(calls);
  std::optional<anchored_turns> best;
  for (const auto& [count, anchor] : repeated | std::views::take(max_anchors)) {
    if (count + 1 < repeated.front().first) break;
    for (const bool is_first_of_turn : {true, false}) {
      auto tried = turns_around(all, anchor, is_first_of_turn, stored);
      if (tried && (!best || tried->rank < best->rank)) best = std::move(tried);
    }
  }
  if (best) {
    found.ends = std::move(best->ends);
    return found;
  }
  for (const statement& next : all) found.ends.push_back(next.end);
  found.ends.pop_back();
  return found;
}

}  // namespace fusile::plan
