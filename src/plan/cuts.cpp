#include "plan/cuts.hpp"

#include <algorithm>

#include "plan/segments.hpp"

namespace fusile::plan {
namespace {

/// An expression of fewer calls is recomputed by whatever reads it, unless it keeps memory alive.
constexpr int calls_worth_storing = 8;

/// One of more is stored whatever its size, so that no plan grows without bound.
constexpr int max_unstored_calls = 256;

/// Copying a smaller array takes no longer than a launch that would spare the copy.
constexpr std::int64_t min_elements_written_in_place = 1 << 14;

/// A value that has been read this often while it had a handle is no longer a loop's state.
constexpr int max_searches_of_state = 4;

bool is_small_write(const graph::node& made) {
  return made.writes_over_input() &&
         is_small_part(made.inputs[1].lengths().elements(), made.lengths().elements());
}

/// The pending work behind a value, back to what is stored or will be by the cuts so far.
struct expression {
  /// Shared ones count once for each path.
  int calls = 0;
  bool reads_carried = false;
  /// The bytes of the largest array that it reads, and of the largest that has no handle.
  std::uint64_t largest_input = 0;
  std::uint64_t largest_orphan = 0;
};

class cutter {
 public:
  cutter(const backlog& work, const cut_request& asked, loop_history& history)
      : work_(work),
        asked_(asked),
        history_(history),
        expressions_(work.size()),
        is_stored_(work.size()),
        done_(work.first_pending) {
    for (std::size_t number = 0; number < work.first_pending; ++number) mark_stored(number);
  }

  std::vector<cut> run() {
    is_in_loop_ = spans_evaluations();
    segmenter segments(work_, history_, asked_.unrolled_instructions, is_in_loop_);
    const std::size_t end =
        asked_.reason == occasion::release ? item_after(asked_.last_call) : work_.size();
    for (const std::size_t pause : pauses_before(end)) {
      for (const std::size_t next : segments.ends(done_, pause, false)) cut_at(next, kind::segment);
      cut_at(pause, kind::pause);
    }
    const std::vector<std::size_t> ends =
        segments.ends(done_, end, asked_.reason == occasion::growth);
    for (const std::size_t next : ends) {
      const bool is_latest = asked_.reason == occasion::evaluation && next == ends.back();
      cut_at(next, is_latest ? kind::latest_segment : kind::segment);
    }
    if (asked_.reason == occasion::evaluation) cut_at(end, kind::present);
    if (asked_.reason == occasion::release) {
      cut_at(end, kind::pause);
      if (!frees_memory()) return {};
      note_successors_of_seed();
    }
    if (asked_.is_dry_run) carried_.clear();
    for (const std::uint32_t number : carried_) work_[number].node->is_carried = true;
    return std::move(cuts_);
  }

 private:
  enum class kind : std::uint8_t {
    segment,
    /// Where the program had something evaluated.
    pause,
    /// In these two, a handle says little: it may be a temporary's, or a local's of this turn.
    latest_segment,
    present,
  };

  /// The first pending item that follows the call with this serial number.
  std::size_t item_after(std::uint64_t serial) const {
    // From the end, since an item that has moved to its reader is out of order.
    std::size_t number = work_.size();
    while (number > work_.first_pending && work_[number - 1].node->call.serial > serial) --number;
    return number;
  }

  /// Whether the backlog spans several turns of a loop that has something evaluated on each.
  bool spans_evaluations() const {
    if (asked_.reason != occasion::evaluation) return asked_.reason == occasion::release;
    return std::ranges::any_of(work_.items, [](const backlog_item& item) {
      const graph::node& met = *item.node;
      return met.is_stored() ? met.is_carried : met.times_computed > 0 && !item.has_handle;
    });
  }

  std::vector<std::size_t> pauses_before(std::size_t end) const {
    if (!is_in_loop_) return {};
    std::vector<std::uint64_t> serials;
    for (const backlog_item& item : work_.items) {
      // An upload ends no turn, unless it is uploads that pile up.
      const bool is_upload = item.node->call.serial == 0;
      if (item.node->evaluated_after > 0 && (!is_upload || asked_.reason == occasion::release)) {
        serials.push_back(item.node->evaluated_after);
      }
    }
    std::ranges::sort(serials);
    std::vector<std::size_t> pauses;
    for (std::size_t number = end; !serials.empty(); serials.pop_back()) {
      while (number > done_ && work_[number - 1].node->call.serial > serials.back()) --number;
      if (number > done_ && number < end && (pauses.empty() || pauses.back() != number)) {
        pauses.push_back(number);
      }
    }
    std::ranges::reverse(pauses);
    return pauses;
  }

  void mark_stored(std::size_t number) {
    const backlog_item& item = work_[number];
    is_stored_[number] = true;
    expressions_[number] = {.reads_carried = item.node->is_carried,
                            .largest_input = item.bytes,
                            .largest_orphan = item.has_handle ? 0 : item.bytes};
  }

  expression expression_of(const backlog_item& item) const {
    expression all{.calls = 1, .largest_input = item.node->can_fuse() ? 0 : item.bytes};
    for (const std::uint32_t input : item.inputs) {
      const expression& part = expressions_[input];
      all = {std::min(all.calls + part.calls, max_unstored_calls),
             all.reads_carried || part.reads_carried,
             std::max(all.largest_input, part.largest_input),
             std::max(all.largest_orphan, part.largest_orphan)};
    }
    return all;
  }

  /// Hashes of a call and of those that made its inputs, as far as they belong to the same turn.
  /// Once a part of the turn has run, that can only be guessed, so there is a hash for each of two
  /// ways.
  std::array<std::uint64_t, 2> call_in_context(const backlog_item& item) const {
    const std::uint64_t first = work_[done_].node->call.serial;
    std::array<std::uint64_t, 2> hashes{item.node->call.hash, ~std::uint64_t{item.node->call.hash}};
    for (const graph::view& edge : item.node->inputs) {
      const graph::call_record& made = edge.source->call;
      const bool is_stored = made.serial == 0 || is_stored_[work_.item_of(edge)];
      hashes[0] = graph::mixed(hashes[0], made.serial < first ? 0 : made.hash);
      hashes[1] = graph::mixed(hashes[1], is_stored ? 0 : made.hash);
    }
    return hashes;
  }

  bool was_carried_before(const backlog_item& item) const {
    return std::ranges::any_of(call_in_context(item),
                               [&](std::uint64_t hash) { return history_.was_carried(hash); });
  }

  /// Whether a value that outlives a cut before item `end` is worth storing there.
  bool is_worth_storing(std::size_t number, std::size_t end, kind at) const {
    constexpr std::uint64_t small = 1 << 18;
    const backlog_item& item = work_[number];
    const expression& work = expressions_[number];
    const bool is_read_later = item.last_reader >= end;
    if (is_read_later && work.calls == max_unstored_calls && at != kind::pause) return true;
    if (item.bytes > std::max(asked_.spare_bytes, work.largest_orphan)) return false;

    if (!is_read_later && (at == kind::latest_segment || at == kind::present)) {
      return (is_in_loop_ || !cuts_.empty()) && was_carried_before(item);
    }
    // Such as the differences of all pairs of points, which only their readers make small again.
    const bool outgrows_inputs = work.largest_input > 0 && item.bytes / 4 > work.largest_input;
    if (item.has_handle && outgrows_inputs && item.bytes > small) return false;
    if (work.largest_orphan > 0) return true;
    if (!is_read_later) return false;
    if (work.reads_carried || work.calls >= calls_worth_storing) return true;
    if (item.has_handle) return false;
    // The first values of a loop's variables, as opposed to something that all turns read.
    return at == kind::pause ? item.node->times_computed > 0 : is_replaced_soon(item, end);
  }

  static bool is_replaced_soon(const backlog_item& item, std::size_t end) {
    constexpr std::size_t most_reads = 16;
    return item.reads <= most_reads && item.last_reader < end + max_segment_weight;
  }

  /// Stores what outlives the items from the last cut up to `end`.
  void cut_at(std::size_t end, kind at) {
    if (end == done_ && at != kind::present) return;
    cut next;
    for (std::size_t number = done_; number < end; ++number) {
      if (is_small_write(*work_[number].node)) cut_before_write(number);
    }
    for (std::size_t number = done_; number < end; ++number) {
      const backlog_item& item = work_[number];
      if (is_stored_[number]) continue;
      expressions_[number] = expression_of(item);
      const bool is_wanted = (item.is_seed && asked_.reason == occasion::evaluation) ||
                             item.node->get<graph::status>() != nullptr;
      const bool outlives = item.has_handle || item.last_reader >= end;
      const bool is_carried = outlives && is_worth_storing(number, end, at);
      if (!is_wanted && !is_carried) continue;
      next.push_back(*item.holder);
      mark_stored(number);
      if (!is_carried && !(item.node->is_carried && is_in_loop_)) continue;
      for (const std::uint64_t hash : call_in_context(item)) history_.note_carried(hash);
      expressions_[number].reads_carried = true;
      carried_.push_back(number);
    }
    done_ = end;
    if (!next.empty() || at == kind::present) cuts_.push_back(std::move(next));
  }

  /// A write takes over the memory of the old array only if nothing else reads that. So the small
  /// values that are made from it and outlive the write are stored first.
  void cut_before_write(std::size_t write) {
    const graph::node& writer = *work_[write].node;
    if (writer.inputs.front().source->is_generator()) return;
    const std::size_t old = work_[write].inputs.front();
    if (work_[old].has_handle || work_[old].last_reader > write) return;

    // A scatter cannot read and write one array at once, as an update can through a temporary.
    const std::size_t end = writer.get<graph::scatter>() != nullptr ? write : write + 1;
    const std::size_t begin = std::max(old + 1, work_.first_pending);
    std::vector<bool> reads_old(write - begin);
    std::vector<std::size_t> needed;
    std::uint64_t bytes = 0;
    for (std::size_t number = begin; number < write; ++number) {
      const backlog_item& item = work_[number];
      const auto holds_old = [&](std::size_t input) {
        return input == old || (input >= begin && reads_old[input - begin]);
      };
      if (is_stored_[number] || std::ranges::none_of(item.inputs, holds_old)) continue;
      if (!item.has_handle && item.last_reader < end) {
        reads_old[number - begin] = true;
        continue;
      }
      needed.push_back(number);
      bytes += item.bytes;
    }
    if (needed.empty() || bytes > work_[old].bytes / 2) return;
    cut& next = cuts_.emplace_back();
    for (const std::size_t number : needed) {
      next.push_back(*work_[number].holder);
      mark_stored(number);
    }
  }

  /// Values made as the orphan was will have such readers too, so their evaluations should look.
  void note_successors_of_seed() {
    const graph::call_record& orphan =
        std::ranges::find(work_.items, true, &backlog_item::is_seed)->node->call;
    for (std::uint32_t number = 0; number < work_.size(); ++number) {
      if (orphan.serial != 0 && work_[number].node->call.hash == orphan.hash)
        carried_.push_back(number);
    }
  }

  bool frees_memory() const {
    // An expression that stays pending keeps its inputs.
    std::vector<bool> is_kept(work_.size());
    std::int64_t gain = 0;
    for (std::size_t number = work_.size(); number-- > 0;) {
      const backlog_item& item = work_[number];
      const bool stays = is_kept[number] || item.has_handle || number >= done_;
      if (number < work_.first_pending) {
        if (!stays) gain += std::int64_t(item.bytes);
      } else if (stays && is_stored_[number]) {
        gain -= std::int64_t(item.bytes);
      } else if (stays) {
        for (const std::uint32_t input : item.inputs) is_kept[input] = true;
      }
    }
    return gain > 0;
  }

  const backlog& work_;
  const cut_request& asked_;
  loop_history& history_;
  /// By item.
  std::vector<expression> expressions_;
  std::vector<bool> is_stored_;
  /// The first item after the latest cut.
  std::size_t done_;
  bool is_in_loop_ = false;
  std::vector<cut> cuts_;
  std::vector<std::uint32_t> carried_;
};

}  // namespace

std::vector<cut> plan_cuts(const backlog& work, const cut_request& asked, loop_history& history) {
  return cutter(work, asked, history).run();
}

bool is_small_part(std::int64_t part, std::int64_t whole) {
  return whole >= min_elements_written_in_place && part > 0 && part <= whole / 8;
}

bool is_too_heavy(const topological_order& order) {
  std::int64_t weight = 0;
  for (const entry& current : order.entries) weight += weight_of(*current.node);
  return weight > max_segment_weight;
}

bool needs_cuts(const topological_order& order) {
  for (const entry& current : order.entries) {
    const graph::node& met = *current.node;
    if (met.is_carried && (met.searches < max_searches_of_state || !met.has_handle())) return true;
    if (met.inputs.empty()) continue;
    if (is_small_write(met)) {
      const entry& old = order[current.inputs.front()];
      if (!old.node->has_handle() && (old.reads > 1 || old.is_held_outside)) return true;
    }
    // New work on a value that was computed for an earlier read, and has been replaced since.
    const auto was_replaced = [&](std::uint32_t input) {
      const graph::node& read = *order[input].node;
      return read.times_computed > 0 && !read.inputs.empty() && !read.has_handle();
    };
    if (met.times_computed == 0 && std::ranges::any_of(current.inputs, was_replaced)) return true;
  }
  return is_too_heavy(order);
}

bool may_hold_loop(const topological_order& order) {
  constexpr std::ptrdiff_t least_calls = 4;
  return std::ranges::count_if(order.entries, [](const entry& current) {
           return !current.inputs.empty();
         }) >= least_calls;
}

}  // namespace fusile::plan
