#include "algorithms/short_segments.hpp"

#include <algorithm>
#include <bit>

#include <fusile/views.hpp>

#include "algorithms/axes.hpp"
#include "algorithms/order.hpp"
#include "ops/nodes.hpp"

// A few segments may be far longer than the rest. So that no loop is long, the rows are cut into
// blocks, and those that lie wholly inside a segment are totalled beforehand. Their totals are cut
// into blocks again. A segment then takes the ends that make no whole block from each level.
namespace fusile::algorithms {
namespace {

constexpr int block_bits = 8;
constexpr std::int64_t block_rows = 1 << block_bits;
constexpr std::size_t most_levels = 3;

/// A loop may take this many rows of the top level.
constexpr std::int64_t longest_top_level = 4 * block_rows;

/// Each turn has this many loads under way, unless the fold is costly.
constexpr int rows_per_turn = 4;
constexpr int cost_of_cheap_fold = 8;

/// Rows that a function reads at computed positions.
struct level {
  std::int64_t rows() const { return order ? order->size() : items.front().shape()[0]; }

  /// For each of the items, where each column starts in its table.
  columns starts(const char* call) const {
    columns found;
    for (const array& item : items) found.push_back(line_starts(call, item, 0));
    return found;
  }

  /// The state of one element, given those starts.
  values state_at(composer& f, const values& starts, value row) const {
    row = cast(i64, order ? f.read(*order, cast(i64, row)) : row);
    values element;
    for (std::size_t i = 0; i < items.size(); ++i) {
      element.push_back(read_along(f, items[i], 0, starts[i], row));
    }
    return lift != nullptr ? f.code().inline_function(*lift, element) : element;
  }

  columns items;
  /// Null if the items are states already.
  const graph::function* lift = nullptr;
  std::optional<array> order = {};
};

/// The rows from `first` up to `end`, but for `gap_length` of them from `gap` on.
struct stretch {
  value first;
  value end;
  value gap;
  value gap_length;
};

/// Every so many rows of a stretch, from the one with the number `lane` on.
struct share {
  value lane;
  int lanes = 1;
};

stretch gapless(value first, value end) { return {first, end, end, as_type_of(end, 0)}; }

values identity_of(composer& f, const graph::reducer& fold) {
  values state;
  for (const scalar part : fold.identity) state.push_back(f.code().literal(part));
  return state;
}

/// `total`, combined with the states of some rows.
values fold_rows(composer& f, const graph::reducer& fold, const level& source, const values& starts,
                 const stretch& rows, const share& own_rows, const values& total) {
  const auto combine = [&](const values& a, const values& b) {
    return f.code().inline_function(fold.combine, joined(a, b));
  };
  const int together = fold.combine.cost() <= cost_of_cheap_fold ? rows_per_turn : 1;
  const value end = rows.end - rows.gap_length;
  const values carried = f.code().begin_loop(joined({rows.first + own_rows.lane}, total));
  f.code().loop_while(carried[0] < end);
  values turn;
  for (int i = 0; i < together; ++i) {
    const value wanted = carried[0] + i * own_rows.lanes;
    const value number = i == 0 ? wanted : emit(op::minimum, wanted, end - 1);
    const value row = select(number < rows.gap, number, number + rows.gap_length);
    const values own = source.state_at(f, starts, row);
    turn = i == 0 ? own : select_element(wanted < end, combine(turn, own), turn);
  }
  f.code().end_loop(
      joined({carried[0] + together * own_rows.lanes}, combine(part_of(carried, 1), turn)));
  return part_of(carried, 1);
}

struct segment_list {
  array begins;
  array ends;
  /// Both in one array, if each segment begins where the one before it ends.
  std::optional<array> bounds = {};
};

class segment_folder {
 public:
  segment_folder(const char* call, level rows, segment_list segments, const graph::reducer& fold)
      : call_(call),
        segments_(std::move(segments)),
        fold_(fold),
        rank_(rows.items.front().ndim()),
        index_(rows.rows() <= INT32_MAX / 2 ? i32 : i64),
        levels_{std::move(rows)} {
    while (levels_.size() < most_levels && levels_.back().rows() > longest_top_level) {
      levels_.push_back({block_totals()});
    }
  }

  columns totals() const {
    const int lanes = count_lanes();
    columns partial = partial_totals(lanes);
    if (lanes == 1) return partial;
    columns inputs;
    for (int lane = 0; lane < lanes; ++lane) {
      for (const array& part : partial) {
        graph::layout own{lay_along(segments_.ends, 0, rank_).shape()};
        own.strides[0] = lanes;
        own.offset = lane;
        inputs.push_back(ops::with_layout(part, own));
      }
    }
    return map_columns(call_, inputs, [&](composer& f, const values& given) {
      values total = part_of(given, 0, partial.size());
      for (std::size_t next = partial.size(); next < given.size(); next += partial.size()) {
        total = f.code().inline_function(fold_.combine,
                                         joined(total, part_of(given, next, partial.size())));
      }
      return f.code().inline_function(fold_.finish, total);
    });
  }

 private:
  /// Neighbouring threads should read neighbouring memory, so several share each segment of many
  /// single numbers.
  int count_lanes() const {
    constexpr std::int64_t fewest_rows = 1 << 18;
    constexpr std::uint64_t most_lanes = 8;
    const level& rows = levels_.front();
    const std::int64_t segments = segments_.ends.size();
    if (rows.rows() < fewest_rows || segments < 2 ||
        rows.items.front().size() != rows.items.front().shape()[0])
      return 1;
    const std::uint64_t turns = rows.rows() / segments / rows_per_turn;
    return static_cast<int>(std::clamp<std::uint64_t>(std::bit_floor(turns), 1, most_lanes));
  }

  /// With one lane the results, and with more a state for each lane of each segment.
  columns partial_totals(int lanes) const {
    const auto by_segment = [&](const array& limits) {
      const array each = broadcast_to(lay_along(limits, 0, 2), {limits.size(), lanes});
      return lanes == 1 ? lay_along(each, 0, rank_) : each;
    };
    columns inputs{by_segment(segments_.begins), by_segment(segments_.ends),
                   counting(call_, lanes == 1 ? shape() : shape(lanes), segments_.ends.device())};
    for (const level& each : levels_) {
      for (const array& start : each.starts(call_))
        inputs.push_back(lanes == 1 ? start : start.reshape({}));
    }
    return map_columns(call_, inputs, [&](composer& f, const values& given) {
      if (segments_.bounds) f.allow_inlined_tables();
      const share own_rows{cast(index_, given[2]), lanes};
      value first = within_rows(f, given[0]);
      value end = within_rows(f, given[1]);
      values total = identity_of(f, fold_);
      std::size_t next_start = 3;
      for (const level& each : levels_) {
        stretch own = gapless(first, end);
        if (&each != &levels_.back()) {
          first = (first + (block_rows - 1)) >> block_bits;
          end = emit(op::maximum, end >> block_bits, first);
          own.gap = first << block_bits;
          own.gap_length = (end - first) << block_bits;
        }
        total = fold_rows(f, fold_, each, part_of(given, next_start, each.items.size()), own,
                          own_rows, total);
        next_start += each.items.size();
      }
      return lanes == 1 ? f.code().inline_function(fold_.finish, total) : total;
    });
  }

  value within_rows(composer& f, value bound) const {
    const value rows = cast(u64, f.parameter(levels_.front().rows()));
    return cast(index_, emit(op::minimum, cast(u64, bound), rows));
  }

  /// For a block of the last level.
  value lies_in_a_segment(composer& f, value block, const array& bounds) const {
    const value bits = f.parameter(scalar(block_bits * levels_.size()).astype(index_));
    const value passed = count_leading(f, {bounds}, [&](const values& bound) {
      return within_rows(f, bound[0]) <= block << bits;
    });
    const value next = f.read(bounds, emit(op::minimum, passed, f.parameter(bounds.size() - 1)));
    return (passed > 0) & (within_rows(f, next) >= (block + 1) << bits);
  }

  /// The states of the whole blocks of the last level. Those that no segment needs are left
  /// neutral.
  columns block_totals() const {
    const level& below = levels_.back();
    const array blocks = counting(call_, below.rows() / block_rows, segments_.ends.device());
    const columns inputs = joined({lay_along(blocks, 0, rank_)}, below.starts(call_));
    return map_columns(call_, inputs, [&](composer& f, const values& given) {
      if (segments_.bounds) f.allow_inlined_tables();
      const value block = cast(index_, given[0]);
      const value is_needed = segments_.bounds ? lies_in_a_segment(f, block, *segments_.bounds)
                                               : f.code().literal(true);
      const value first = block << block_bits;
      return fold_rows(f, fold_, below, part_of(given, 1),
                       gapless(first, select(is_needed, first + block_rows, first)),
                       {as_type_of(first, 0)}, identity_of(f, fold_));
    });
  }

  const char* call_;
  segment_list segments_;
  const graph::reducer& fold_;
  std::size_t rank_;
  dtype index_;
  std::vector<level> levels_;
};

}  // namespace

columns totals_by_loops(const char* call, const columns& items, const array& bounds,
                        const graph::reducer& fold, const std::optional<array>& order) {
  level rows{.lift = &fold.lift, .order = order};
  for (const array& item : items) rows.items.push_back(ops::worth_storing(call, item));
  return segment_folder(call, std::move(rows), {bounds[range(0, -1)], bounds[range(1, {})], bounds},
                        fold)
      .totals();
}

columns totals_of_any_segments(const char* call, const array& x, const array& begins,
                               const array& ends, const graph::reducer& fold) {
  return segment_folder(call, {{ops::worth_storing(call, x)}, &fold.lift}, {begins, ends}, fold)
      .totals();
}

}  // namespace fusile::algorithms
