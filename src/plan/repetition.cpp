#include "plan/repetition.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "graph/call_record.hpp"

namespace fusile::plan {
namespace {

using graph::mixed;

/// Fewer may be chance, as in `a * b + c * d + e * f`.
constexpr std::size_t min_turns = 4;

/// The search for anchors takes time in proportion to each of these.
constexpr std::size_t max_sample = 2048;
constexpr std::size_t max_candidates = 96;
constexpr int max_search_rounds = 24;

/// A turn that occurs only once stands for others that have not been seen yet. If all did, they
/// would count as this many kernels.
constexpr double kernels_if_nothing_repeats = 200;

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

/// The anchors that match after a call: the call alone, the next alone, both, and the last two and
/// four. Those that say more tell the end of a turn from a like call inside it.
std::array<std::uint32_t, 5> anchors_after(call_sequence calls, std::size_t place) {
  const auto before = [&](std::size_t steps) -> std::uint64_t {
    return steps <= place ? calls[place - steps].hash : 0;
  };
  const std::uint64_t next = place + 1 < calls.size() ? calls[place + 1].hash : 0;
  const std::uint64_t two = mixed(before(0), before(1) << 32U);
  return {calls[place].hash, static_cast<std::uint32_t>(~next),
          static_cast<std::uint32_t>(mixed(before(0), ~next << 32U)),
          static_cast<std::uint32_t>(two),
          static_cast<std::uint32_t>(mixed(two, before(2) << 32U | before(3)))};
}

/// A local search, which adds or removes one anchor at a time.
class anchor_search {
 public:
  explicit anchor_search(call_sequence calls) : calls_(calls), matches_(calls.size()) {
    for (const call_summary& call : calls) mean_bytes_ += call.bytes / double(calls.size());
    choose_candidates();
  }

  std::optional<anchor_set> best() {
    // One start suits a loop whose turns all end alike, and the other one of mere alternatives.
    const outcome from_none = descend([](const candidate&) { return false; });
    const outcome from_all = descend([](const candidate& next) { return next.detail == 0; });
    const outcome& better = from_all.cost < from_none.cost ? from_all : from_none;
    if (!better.repeats) return {};
    return better.anchors;
  }

 private:
  struct candidate {
    std::uint32_t anchor = 0;
    /// Its place in `anchors_after`.
    std::size_t detail = 0;
    std::vector<std::uint32_t> places;
    double mean_cut_bytes = 0;
    bool is_chosen = false;
  };

  struct outcome {
    double cost = 0;
    bool repeats = false;
    anchor_set anchors;
  };

  void choose_candidates() {
    std::map<std::uint32_t, candidate> all;
    for (std::size_t place = 0; place < calls_.size(); ++place) {
      const auto anchors = anchors_after(calls_, place);
      for (std::size_t detail = 0; detail < anchors.size(); ++detail) {
        all.try_emplace(anchors[detail], candidate{anchors[detail], detail})
            .first->second.places.push_back(place);
      }
    }
    const std::vector<double> stored = cut_bytes(calls_);
    for (auto& [anchor, next] : all) {
      if (next.places.size() < min_turns) continue;
      for (const std::uint32_t place : next.places) next.mean_cut_bytes += stored[place];
      next.mean_cut_bytes /= double(next.places.size());
      candidates_.push_back(std::move(next));
    }
    std::ranges::stable_sort(candidates_, {}, [](const candidate& next) {
      return std::pair(next.detail > 0, next.mean_cut_bytes);
    });
    // Of anchors that match at the same places, the one that says least is the safest.
    std::erase_if(candidates_, [&, seen = std::map<std::vector<std::uint32_t>, bool>()](
                                   const candidate& next) mutable {
      return !seen.emplace(next.places, true).second;
    });
    candidates_.resize(std::min(candidates_.size(), max_candidates));
  }

  void toggle(candidate& next) {
    next.is_chosen = !next.is_chosen;
    for (const std::uint32_t place : next.places) matches_[place] += next.is_chosen ? 1 : -1;
  }

  template <class Start>
  outcome descend(const Start& starts_with) {
    for (candidate& next : candidates_) {
      if (next.is_chosen != starts_with(next)) toggle(next);
    }
    outcome best = judge();
    for (int round = 0; round < max_search_rounds; ++round) {
      candidate* change = nullptr;
      for (candidate& next : candidates_) {
        toggle(next);
        // Uncut calls cost little traffic, but are no answer.
        if (const outcome tried = judge();
            std::pair(!tried.repeats, tried.cost) < std::pair(!best.repeats, best.cost)) {
          best = tried;
          change = &next;
        }
        toggle(next);
      }
      if (change == nullptr) break;
      toggle(*change);
    }
    for (const candidate& next : candidates_) {
      if (next.is_chosen) best.anchors.push_back(next.anchor);
    }
    if (!best.repeats) best.cost = std::numeric_limits<double>::infinity();
    return best;
  }

  /// The cost is the kernels to expect, times the bytes that pass through memory.
  outcome judge() {
    turns_.clear();
    double traffic = 0;
    for (std::size_t begin = 0, end = 1; end <= calls_.size(); ++end) {
      if (matches_[end - 1] == 0 && !calls_[end - 1].is_last && end < calls_.size()) continue;
      turns_.emplace_back(structure_of(calls_.subspan(begin, end - begin)), end - begin);
      for (traffic += mean_bytes_; begin < end; ++begin) {
        if (begin + calls_[begin].lifetime >= end) traffic += calls_[begin].bytes;
      }
    }
    // What comes before and after the loop occurs once, and rightly so.
    const std::size_t ends = turns_.front().second + turns_.back().second;
    const std::size_t excused = std::min(ends, calls_.size() / 4);

    std::ranges::sort(turns_);
    std::size_t kinds = 0;
    std::size_t unrepeated = 0;
    for (auto first = turns_.begin(), next = first; first != turns_.end(); first = next, ++kinds) {
      while (next != turns_.end() && *next == *first) ++next;
      if (next == first + 1) unrepeated += first->second;
    }
    const double novelty = double(unrepeated - std::min(unrepeated, excused)) / double(calls_.size());
    return {(double(kinds) + kernels_if_nothing_repeats * novelty) * traffic,
            novelty < 0.25 && turns_.size() >= std::max(min_turns, 2 * kinds)};
  }

  call_sequence calls_;
  double mean_bytes_ = 0;
  std::vector<candidate> candidates_;
  /// For each call, how many of the chosen anchors match after it.
  std::vector<int> matches_;
  /// The structure and the length of each.
  std::vector<std::pair<std::uint64_t, std::size_t>> turns_;
};

}  // namespace

std::uint64_t structure_of(call_sequence calls) {
  std::uint64_t hash = 0;
  for (std::size_t place = 0; place < calls.size(); ++place) {
    const call_summary& call = calls[place];
    std::uint64_t wiring = place + call.lifetime >= calls.size() ? 1 : 0;
    for (const std::uint16_t age : call.input_ages) wiring = 257 * wiring + (age <= place ? age : 0);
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
  const auto second_turn = stored.begin() + begin + 2 * period - 1;
  begin += std::min_element(second_turn, second_turn + period) - second_turn;
  return periodic_run{begin, period, (end - begin) / period};
}

std::vector<std::size_t> turn_ends(call_sequence calls, const periodic_run& run) {
  const auto is_turn = [&](std::size_t begin) {
    return std::ranges::equal(calls.subspan(begin, run.period),
                              calls.subspan(run.begin, run.period), {}, &call_summary::hash,
                              &call_summary::hash);
  };
  std::vector<std::size_t> ends;
  const auto add_turns = [&](std::size_t begin, std::size_t end) {
    while (begin + run.period <= end) {
      if (!is_turn(begin)) {
        ++begin;
        continue;
      }
      if (begin > (ends.empty() ? 0 : ends.back())) ends.push_back(begin);
      ends.push_back(begin += run.period);
    }
  };
  add_turns(0, run.begin);
  add_turns(run.begin, calls.size());
  return ends;
}

std::optional<anchor_set> find_anchors(call_sequence calls) {
  return anchor_search(calls.last(std::min(calls.size(), max_sample))).best();
}

std::vector<std::size_t> turn_ends(call_sequence calls, const anchor_set& anchors) {
  const auto is_anchor = [&](std::uint32_t hash) { return std::ranges::count(anchors, hash) > 0; };
  std::vector<std::size_t> ends;
  for (std::size_t end = 1; end <= calls.size(); ++end) {
    if (end == calls.size() || calls[end - 1].is_last ||
        std::ranges::any_of(anchors_after(calls, end - 1), is_anchor)) {
      ends.push_back(end);
    }
  }
  return ends;
}

}  // namespace fusile::plan
