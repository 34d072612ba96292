#include "plan/segments.hpp"

#include <algorithm>
#include <bit>

namespace fusile::plan {
namespace {

constexpr int buffer_weight = 8;

/// A loop of no more instructions is left whole, like any other expression.
constexpr std::int64_t max_expression_instructions = 512;

/// More turns than these allow would spare a kernel no memory traffic or launches to speak of.
constexpr std::int64_t max_unrolled_streams = 32;
constexpr std::int64_t max_unrolled_turns = 64;

/// While the program records, work in which no loop shows may grow to this many calls.
constexpr std::size_t max_undivided_calls = 4096;

/// A loop with this many steps is divided even if one plan could hold it, since that plan would
/// keep the values of all turns in memory.
constexpr std::int64_t many_steps = 3;

/// Branches count as rare if equal turns come in rows of this many on average.
constexpr std::size_t least_mean_row = 8;

/// If statements seem longer than this on average, their ends have not been seen.
constexpr std::size_t max_statement_calls = 128;

/// Shorter sequences have too few variants to be worth dividing.
constexpr std::size_t min_divided_calls = 3;

}  // namespace

int weight_of(const graph::node& weighed) {
  if (!weighed.can_fuse()) return buffer_weight;
  // Capped, so that one long traced function does not force its own result to be stored.
  return std::min(1 + weighed.own_cost() / 16, max_segment_weight / 4);
}

segmenter::segmenter(const backlog& work, loop_history& history, int unrolled_instructions,
                     bool is_in_loop)
    : work_(work),
      history_(history),
      unrolled_instructions_(unrolled_instructions),
      calls_(work.size()),
      totals_(work.size() + 1),
      is_in_loop_(is_in_loop) {
  std::vector<std::uint32_t> last_use(work.size());
  for (std::size_t number = work.first_pending; number < work.size(); ++number) {
    const backlog_item& item = work[number];
    const graph::node& made = *item.node;
    call_summary& call = calls_[number] = {.hash = made.call.hash,
                                           .lifetime = std::uint32_t(item.last_reader - number),
                                           .bytes = float(item.bytes)};
    totals& sums = totals_[number + 1] = totals_[number];
    sums.weight += weight_of(made);
    sums.instructions += made.own_cost();
    sums.streams += item.has_handle || item.is_seed ? 1 : 0;
    sums.barriers += made.can_fuse() ? 0 : 1;
    for (std::size_t place = 0; place < made.inputs.size(); ++place) {
      const graph::view& edge = made.inputs[place];
      if (edge.source->is_generator()) {
        sums.weight += 1;
        sums.instructions += 4 * edge.source->own_cost();
        continue;
      }
      const std::uint32_t input = work.item_of(edge);
      const std::uint32_t used = std::exchange(last_use[input], number + 1);
      if (place < call.input_ages.size() && used > 0) {
        call.input_ages[place] = std::min<std::size_t>(number + 1 - used, UINT16_MAX);
      }
      const bool is_moved = input >= work.first_pending && !edge.is_identity();
      sums.barriers += is_moved && work[input].reads > 1 && work[input].node->can_fuse() ? 1 : 0;
      sums.weight += used == 0 ? buffer_weight : 0;
      sums.streams += used == 0 || edge.slice_id != 0 ? 1 : 0;
    }
    last_use[number] = number + 1;
  }
  mark_statements();
}

void segmenter::mark_statements() {
  // An item that has moved to its reader belongs to that one's statement.
  std::size_t latest = work_.first_pending;
  std::size_t marked = 0;
  for (std::size_t number = latest + 1; number < work_.size(); ++number) {
    const graph::call_record& call = work_[number].node->call;
    const graph::call_record& before = work_[latest].node->call;
    if (call.serial < before.serial) continue;
    calls_[latest].ends_statement = call.statement != before.statement;
    marked += call.statement != before.statement ? 1 : 0;
    latest = number;
  }
  const stretch all{work_.first_pending, work_.size()};
  if (marked * max_statement_calls >= all.size() || !is_too_heavy(all)) return;
  // A loop that keeps all its values overwrites none, and an interpreter may drop its handles on
  // another thread. Work that goes on and on is a loop all the same.
  const bool goes_on = is_in_loop_ || all.size() > 2 * std::size_t{max_segment_weight};
  for (std::size_t number = all.begin; number < all.end; ++number) {
    calls_[number].ends_statement = goes_on || work_[number].has_handle;
  }
}

std::vector<std::size_t> segmenter::ends(std::size_t begin, std::size_t end, bool still_recording) {
  ends_.clear();
  divide({begin, end, still_recording}, /*may_branch=*/true);
  return ends_;
}

call_sequence segmenter::calls_in(const stretch& part) const {
  return std::span(calls_).subspan(part.begin, part.size());
}

segmenter::totals segmenter::totals_in(const stretch& part) const {
  const totals& before = totals_[part.begin];
  const totals& after = totals_[part.end];
  return {after.weight - before.weight, after.instructions - before.instructions,
          after.streams - before.streams, after.barriers - before.barriers};
}

bool segmenter::is_too_heavy(const stretch& part) const {
  return totals_in(part).weight > max_segment_weight;
}

/// Whether several such turns take no more steps and no more memory than one.
bool segmenter::does_fuse_with_turn_before(const stretch& turn) const {
  constexpr std::int64_t least_shrinking = 16;
  std::vector<bool> depends(turn.size());
  for (std::size_t number = turn.begin; number < turn.end; ++number) {
    const backlog_item& item = work_[number];
    const graph::node& made = *item.node;
    const bool is_update = made.get<graph::update>() != nullptr;
    for (std::size_t place = is_update ? 1 : 0; place < made.inputs.size(); ++place) {
      const graph::view& edge = made.inputs[place];
      if (edge.source->inputs.empty()) continue;
      const std::uint32_t input = work_.item_of(edge);
      if (input < turn.begin ? input + turn.size() < turn.begin : !depends[input - turn.begin]) {
        continue;
      }
      depends[number - turn.begin] = true;
      const bool is_read_once = work_[input].reads == 1 && !edge.map.is_broadcast();
      if (!made.can_fuse() || !made.streams(place) || !(edge.is_identity() || is_read_once)) {
        return false;
      }
    }
    if (made.can_fuse() || is_update || made.get<graph::status>() != nullptr) continue;
    if (made.get<graph::reduction>() == nullptr) return false;
    const bool is_small =
        made.lengths().elements() <= made.inputs.front().lengths().elements() / least_shrinking;
    if (!is_small && !item.has_handle && !item.is_seed) return false;
  }
  return true;
}

std::size_t segmenter::turns_per_kernel(const stretch& turn) const {
  if (!does_fuse_with_turn_before(turn)) return 1;
  const totals each = totals_in(turn);
  const auto fitting = [](std::int64_t most, std::int64_t one) {
    return most / std::max<std::int64_t>(one, 1);
  };
  return std::max<std::int64_t>(
      1, std::min({fitting(max_segment_weight, each.weight),
                   fitting(unrolled_instructions_, each.instructions),
                   fitting(max_unrolled_streams, each.streams), max_unrolled_turns}));
}

bool segmenter::allows_variant(std::uint64_t loop, const stretch& part, std::uint64_t variant) {
  // A program may have several expressions that look alike, but a loop should soon have settled.
  const std::ptrdiff_t most = is_in_loop_ ? 1 : ends_.empty() ? 6 : 2;
  return history_.allows_variant(graph::mixed(loop, work_[part.begin].bytes), variant, most);
}

void segmenter::divide(const stretch& part, bool may_branch) {
  if (part.size() < min_divided_calls && !is_too_heavy(part)) return;
  const call_sequence calls = calls_in(part);
  if (may_branch && totals_in(part).barriers > 1) {
    if (const auto ends = history_.noted_turns(calls); !ends.empty()) {
      divide_at(part, ends);
      return;
    }
  }
  // A few equal turns in the middle may be a chance run of one branch.
  const std::optional<periodic_run> run = find_period(calls);
  const bool is_regular =
      run && calls.size() - run->period * run->turns <= run->period + calls.size() / 8;
  const bool may_be_chance = !is_regular || (is_in_loop_ && run->turns < least_mean_row);
  if (may_branch && may_be_chance && divide_branching(part, is_regular)) return;
  if (run) return divide_periodic(part, *run);
  if (!part.is_open || part.size() >= max_undivided_calls) divide_by_weight(part);
}

void segmenter::divide_periodic(const stretch& part, const periodic_run& run) {
  const std::size_t begin = part.begin + run.begin + run.period;
  const stretch second{begin, begin + run.period};
  const bool fuses = does_fuse_with_turn_before(second);
  // A short loop that fuses is just an expression, and joins what comes before and after it.
  if (fuses && !is_too_heavy(part) &&
      totals_in(second).instructions * std::int64_t(run.turns) <= max_expression_instructions &&
      (part.is_open || allows_variant(structure_of(calls_in(second)), second, run.turns))) {
    return;
  }
  turn_pattern turn;
  for (const call_summary& call : calls_in(second)) turn.push_back(call.hash);
  divide_at(part, ends_of_matches(calls_in(part), turn, run.begin));
  if (!fuses) history_.note_turn(std::move(turn));
}

/// Calls that `are_regular` are divided only if they belong to a loop that is known to branch.
bool segmenter::divide_branching(const stretch& part, bool are_regular) {
  const std::optional<branching_run> run = find_branching_turns(calls_in(part));
  if (!run) return false;
  const auto key_of = [&](std::uint64_t statement) {
    return graph::mixed(statement, work_[part.begin].bytes);
  };
  if (is_in_loop_ && run->ends.size() < 2 * least_mean_row &&
      history_.was_branching(key_of(run->statements.front()))) {
    for (std::size_t begin = part.begin; const std::size_t end : run->ends) {
      add_segment(std::exchange(begin, part.begin + end), part.begin + end);
    }
    return true;
  }
  if (are_regular) return false;

  const totals all = totals_in(part);
  const bool is_expression = !is_too_heavy(part) && all.barriers < many_steps &&
                             all.instructions <= max_expression_instructions;
  if (is_expression && (part.is_open || allows_variant(run->statements.front(), part,
                                                       structure_of(calls_in(part))))) {
    return true;
  }
  if (divide_at(part, run->ends) == branches::common) {
    for (const std::uint64_t statement : run->statements)
      history_.note_branching(key_of(statement));
  }
  return true;
}

/// Equal turns in a row share kernels, unless branches are so common that such rows are chance.
segmenter::branches segmenter::divide_at(const stretch& part,
                                         std::span<const std::size_t> turn_ends) {
  // The locals of the latest turn may still be alive, and would pass for its results.
  if (part.is_open && !turn_ends.empty()) turn_ends = turn_ends.first(turn_ends.size() - 1);
  std::vector<periodic_run> runs;
  std::size_t begin = part.begin;
  for (const std::size_t offset : turn_ends) {
    const call_sequence turn = calls_in({begin, part.begin + offset});
    const auto continues = [&](const periodic_run& run) {
      const call_sequence last = calls_in({begin - run.period, begin});
      return run.turns == 1 ? structure_of(last) == structure_of(turn)
                            : are_wired_alike(last, turn);
    };
    if (runs.empty() || !continues(runs.back())) runs.push_back({begin, turn.size(), 0});
    ++runs.back().turns;
    begin += turn.size();
  }
  const bool are_branches_rare = runs.size() * least_mean_row <= turn_ends.size();
  for (const periodic_run& run : runs) {
    const bool is_nearly_all = run.turns + 1 >= turn_ends.size();
    if (run.turns > 1 && (are_branches_rare || is_nearly_all)) {
      divide_run(run, part.is_open && &run == &runs.back());
      continue;
    }
    for (std::size_t first = run.begin; first < run.end(); first += run.period) {
      add_segment(first, first + run.period);
    }
  }
  if (!part.is_open || part.end - begin >= max_undivided_calls) {
    divide({begin, part.end, part.is_open}, /*may_branch=*/false);
  }
  return are_branches_rare || runs.size() <= 2 ? branches::rare : branches::common;
}

/// Turns that are left over share one kernel too, unless their number keeps changing. Then they go
/// by powers of four.
void segmenter::divide_run(const periodic_run& run, bool is_open) {
  const stretch second{run.begin + run.period, run.begin + 2 * run.period};
  const std::size_t together = turns_per_kernel(second);
  std::size_t begin = run.begin;
  std::size_t left = run.turns;
  const auto take = [&](std::size_t turns) {
    left -= turns;
    begin += turns * run.period;
    if (turns == 1) return add_segment(begin - run.period, begin);
    ends_.push_back(begin);
  };
  while (left >= together) take(together);
  if (is_open || left == 0) return;
  if (allows_variant(structure_of(calls_in(second)), second, left)) return take(left);
  while (left > 0) take(std::size_t{1} << (std::bit_width(left) - 1) / 2 * 2);
}

/// Each cut depends only on the calls near it. So a loop whose turns are too long to be found
/// still comes back to the same cuts.
void segmenter::divide_by_weight(const stretch& part) {
  if (!is_too_heavy(part)) return;
  const std::vector<double> stored = cut_bytes(calls_in(part));
  const auto rank_of = [&](std::size_t end) {
    const std::size_t context = std::min<std::size_t>(end - part.begin, 8);
    return std::pair(stored[end - 1 - part.begin], structure_of(calls_in({end - context, end})));
  };
  for (std::size_t begin = part.begin; begin + 1 < part.end && is_too_heavy({begin, part.end});) {
    std::size_t best = begin + 1;
    for (std::size_t end = best + 1; end < part.end && !is_too_heavy({begin, end}); ++end) {
      const bool is_short = 2 * totals_in({begin, best}).weight < max_segment_weight;
      if (is_short || rank_of(end) < rank_of(best)) best = end;
    }
    ends_.push_back(begin = best);
  }
}

/// One turn, or what comes before a loop. Either may hold a loop of its own.
void segmenter::add_segment(std::size_t begin, std::size_t end) {
  if (begin == end) return;
  divide({begin, end}, /*may_branch=*/false);
  if (ends_.empty() || ends_.back() != end) ends_.push_back(end);
}

}  // namespace fusile::plan
