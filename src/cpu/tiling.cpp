#include "cpu/tiling.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/kernels.hpp"
#include "cpu/transpose.hpp"

namespace fusile::cpu {
namespace {

/// Below this many elements a step takes microseconds however it is cut, so all such steps are cut
/// in one way, and share their kernels.
constexpr std::int64_t fewest_elements_to_tune = 4096;

/// Up to this length, a fold is quicker with one result in each lane than with a fold of the lanes
/// for each result.
constexpr std::int64_t longest_short_fold = 48;

/// An axis shorter than this gives tiles too small to pay for their call.
constexpr std::int64_t shortest_good_across = 8;

constexpr std::int64_t most_tile_vectors = 256;

/// How many batches one running state takes in a row. The error of a float sum grows with it.
constexpr std::int64_t batches_per_leaf = 32;

constexpr std::int64_t small_fold_elements = 1 << 16;

/// The work of a task in vector instructions: some microseconds, as long as a thread takes to wake.
constexpr std::int64_t task_cost = 1 << 16;

static_assert(lane_count * plan::max_state_bytes <= max_tile_state_bytes);

std::int64_t cost_per_vector(const plan::step& planned) {
  constexpr int access_cost = 4;
  constexpr int assumed_loop_cost = 2000;
  const std::size_t accesses = planned.sources.size() + planned.targets.size();
  std::int64_t cost = planned.element.cost() + access_cost * accesses;
  if (planned.first_fold()) cost += planned.first_fold()->combine.cost();
  if (const auto* scanning = planned.get<plan::scan>()) {
    constexpr int combines_per_vector = 6;
    cost += combines_per_vector * scanning->combine.cost() + scanning->finish.cost();
  }
  return cost + (plan::has_traced_loop(planned) ? assumed_loop_cost : 0);
}

/// The side of a tile whose transposed sources take `bytes` an element in all. Long sides give
/// long runs in memory on both ends, but the tile has to be staged.
std::int64_t transposed_side(std::int64_t bytes) { return bytes <= 8 ? 128 : 64; }

void append_last_first(std::vector<std::size_t>& axes, std::size_t first, std::size_t end) {
  while (end > first) axes.push_back(--end);
}

/// The axes that lanes may run along, best first.
std::vector<std::size_t> lane_axes(const plan::step& planned) {
  const shape& lengths = planned.lengths;
  std::vector<std::size_t> axes;
  if (!planned.first_fold()) {
    append_last_first(axes, 0, lengths.size());
    return axes;
  }
  const std::size_t kept_rank = planned.first_fold()->kept_rank;
  const std::int64_t folded = std::accumulate(lengths.begin() + kept_rank, lengths.end(),
                                              std::int64_t{1}, std::multiplies());
  const bool has_many_short_folds =
      folded <= longest_short_fold && lengths.elements() >= fewest_elements_to_tune;
  if (has_many_short_folds) {
    append_last_first(axes, 0, kept_rank);
    return axes;
  }
  const plan::fold& folding = *planned.first_fold();
  if (folding.is_ordered ? !folding.folds_last_axis : folding.runs_along_kept)
    axes.push_back(kept_rank - 1);
  append_last_first(axes, kept_rank, lengths.size());
  return axes;
}

}  // namespace

tiling::tiling(const plan::step& planned)
    : lengths_(planned.lengths),
      kept_rank_(planned.first_fold() ? planned.first_fold()->kept_rank : lengths_.size()),
      keeps_order_(planned.get<plan::scan>() != nullptr),
      is_ordered_fold_(planned.first_fold() != nullptr && planned.first_fold()->is_ordered) {
  if (planned.first_fold()) {
    for (const scalar& member : planned.first_fold()->identity) {
      state_vector_bytes_ += lane_count * size_of(member.type());
    }
  }
  choose_lanes(planned);
  choose_across(planned);
  if (is_ordered_fold_) {
    choose_ordered_size(planned);
  } else {
    choose_size(planned);
  }
  tiles_per_task_ =
      divide_up(task_cost, cost_per_vector(planned) * vectors_along_ * length_across_);
  count_tiles();
}

std::int64_t tiling::lane_offset(const plan::access& at, std::int64_t lane) const {
  std::int64_t offset = 0;
  for (const std::size_t axis : packed_axes_) {
    offset += lane % lengths_[axis] * at.strides[axis];
    lane /= lengths_[axis];
  }
  return offset + lane * at.strides[along_];
}

bool tiling::is_transposed(const plan::source& from) const {
  return across_ && is_scattered(from) && from.at.strides[*across_] == 1;
}

coordinates tiling::first_coordinates(std::int64_t tile_number) const {
  coordinates first{};
  for (std::size_t axis = lengths_.size(); tile_number > 0 && axis-- > 0;) {
    first[axis] = tile_number % tile_counts_[axis] * tile_lengths_[axis];
    tile_number /= tile_counts_[axis];
  }
  return first;
}

std::int64_t tiling::state_vectors() const {
  if (turns_across()) return vectors_along_;
  return across_ && !is_folded(*across_) ? length_across_ : 1;
}

void tiling::choose_lanes(const plan::step& planned) {
  packed_axes_ = lane_axes(planned);
  const bool may_pack = lengths_.elements() >= fewest_elements_to_tune;
  std::size_t packed = 0;
  while (may_pack && packed + 1 < packed_axes_.size() &&
         lengths_[packed_axes_[packed]] <= lane_count / 2 / packed_lanes_) {
    const std::size_t axis = packed_axes_[packed++];
    packed_lanes_ *= lengths_[axis];
    if (!is_folded(axis)) kept_lanes_ = packed_lanes_;
  }
  along_ = packed_axes_[packed];
  packed_axes_.resize(packed);
  used_lanes_ = packed_lanes_ * std::min(coordinates_per_vector(), lengths_[along_]);
  if (!is_folded(along_)) kept_lanes_ = used_lanes_;
}

void tiling::choose_across(const plan::step& planned) {
  if (keeps_order_) {
    if (along_ > 0) across_ = along_ - 1;
    return;
  }
  if (planned.first_fold() != nullptr && planned.first_fold()->is_sequential) {
    across_ = lengths_.size() - 1;
    return;
  }
  // Best is an axis that makes a scattered source consecutive, then the last that is long enough.
  const auto merit = [&](std::size_t axis) {
    const bool transposes =
        !is_ordered_fold_ && std::ranges::any_of(planned.sources, [&](const plan::source& from) {
          return is_scattered(from) && from.at.strides[axis] == 1;
        });
    return std::pair(transposes, std::min(lengths_[axis], shortest_good_across));
  };
  for (std::size_t axis = turns_across() ? kept_rank_ : 0; axis < lengths_.size(); ++axis) {
    if (axis == along_ || std::ranges::count(packed_axes_, axis) > 0) continue;
    if (!across_ || merit(axis) >= merit(*across_)) across_ = axis;
  }
}

void tiling::choose_size(const plan::step& planned) {
  // The size of a tile decides how a scan groups its elements, so for a total the shape stands in
  // for the cost.
  const bool is_ordered_total = keeps_order_ && planned.get<plan::scan>()->is_ordered_total();
  const std::int64_t nominal_cost =
      task_cost / most_tile_vectors * (lengths_.elements() < small_fold_elements ? 8 : 1);
  const std::int64_t cost = is_ordered_total ? nominal_cost : cost_per_vector(planned);
  const std::int64_t transposed_bytes = this->transposed_bytes(planned);
  const std::int64_t side = transposed_side(transposed_bytes);
  const std::int64_t vectors = std::clamp<std::int64_t>(
      task_cost / cost, 1, transposed_bytes > 0 ? side * side / lane_count : most_tile_vectors);
  const std::int64_t row_vectors = divide_up(lengths_[along_], coordinates_per_vector());
  std::int64_t most_along = row_vectors;
  std::int64_t most_across = across_ ? lengths_[*across_] : 1;

  // A folded axis is limited by the length of a leaf, and a kept one by the room for states.
  const std::int64_t batch = planned.first_fold() ? turns_per_batch(planned) : 1;
  const std::int64_t leaf_turns = batch * batches_per_leaf;
  const bool folds_across = across_ && is_folded(*across_);
  if (planned.first_fold()) {
    const std::int64_t most_states = max_tile_state_bytes / state_vector_bytes_;
    most_along = std::min(most_along, is_folded(along_) ? leaf_turns : most_states);
    most_across = std::min(most_across, folds_across ? leaf_turns : most_states);
  }

  const std::int64_t tile_vectors =
      is_folded(along_) && folds_across ? std::min(vectors, leaf_turns) : vectors;
  if (transposed_bytes > 0 && !keeps_order_) {
    length_across_ = std::min(most_across, side);
    vectors_along_ = std::clamp<std::int64_t>(tile_vectors / length_across_, 1, most_along);
  } else {
    vectors_along_ = std::min(most_along, tile_vectors);
    length_across_ = tile_vectors / vectors_along_;
    // A tile prefetches as much as it reads, from its end on. So a long row is folded to its end
    // before the next, in tiles of about one length.
    if (is_folded(along_) && vectors_along_ < row_vectors) {
      const std::int64_t tiles = divide_up(row_vectors, vectors_along_);
      vectors_along_ = divide_up(row_vectors, tiles * batch) * batch;
      length_across_ = 1;
    }
    if (turns_across()) length_across_ = std::max(shortest_good_across, length_across_ & -batch);
    length_across_ = std::min(length_across_, most_across);
  }

  const std::int64_t folded_turns =
      (is_folded(along_) ? vectors_along_ : 1) * (folds_across ? length_across_ : 1);
  const std::int64_t leaf_tiles =
      keeps_order_ ? vectors / (vectors_along_ * length_across_) : leaf_turns / folded_turns;
  tiles_per_leaf_ = std::max<std::int64_t>(leaf_tiles, 1);
}

void tiling::choose_ordered_size(const plan::step& planned) {
  const std::int64_t batch = turns_per_batch(planned);
  // Shorter leaves let threads share a small fold, whose function may be costly.
  const std::int64_t leaf_turns =
      batch * batches_per_leaf / (lengths_.elements() < small_fold_elements ? 4 : 1);
  const std::int64_t row_vectors = divide_up(lengths_[along_], coordinates_per_vector());
  const std::int64_t whole_across = across_ ? lengths_[*across_] : 1;
  const bool folds_across = across_ && is_folded(*across_);

  // A kept axis has no say in the order, so its size suits the cost and the sources.
  const std::int64_t most_states = max_tile_state_bytes / state_vector_bytes_;
  const std::int64_t vectors =
      std::clamp<std::int64_t>(task_cost / cost_per_vector(planned), 1, most_tile_vectors);
  const std::int64_t transposed = transposed_bytes(planned);

  if (is_folded(along_)) {
    // A tile prefetches as much as it reads, from its end on. So a long row is cut evenly.
    const std::int64_t tiles = divide_up(row_vectors, leaf_turns);
    vectors_along_ = tiles == 1 ? row_vectors : divide_up(row_vectors, tiles * batch) * batch;
    const std::int64_t kept_rows =
        transposed > 0 ? cache_line / transposed : (tiles == 1 ? vectors / vectors_along_ : 1);
    const std::int64_t rows =
        folds_across ? leaf_turns / vectors_along_ : std::min(kept_rows, most_states);
    length_across_ = std::clamp<std::int64_t>(rows, 1, whole_across);
  } else {
    const std::int64_t turns =
        std::max(shortest_good_across, most_tile_vectors / row_vectors & -batch);
    length_across_ = whole_across <= longest_short_fold
                         ? whole_across
                         : std::min({turns, leaf_turns, whole_across});
    const std::int64_t wanted = transposed > 0 ? transposed_side(transposed) / lane_count : vectors;
    vectors_along_ = std::min({row_vectors, most_states, wanted});
  }
  const std::int64_t folded_turns =
      (is_folded(along_) ? vectors_along_ : 1) * (folds_across ? length_across_ : 1);
  tiles_per_leaf_ = planned.first_fold()->is_sequential
                        ? longest_short_fold
                        : std::max<std::int64_t>(leaf_turns / folded_turns, 1);
}

/// What the transposed sources take for one element.
std::int64_t tiling::transposed_bytes(const plan::step& planned) const {
  std::int64_t bytes = 0;
  for (const plan::source& from : planned.sources) {
    if (is_transposed(from)) bytes += size_of(from.type);
  }
  return bytes;
}

void tiling::count_tiles() {
  tile_lengths_.fill(1);
  for (const std::size_t axis : packed_axes_) tile_lengths_[axis] = lengths_[axis];
  tile_lengths_[along_] = vectors_along_ * coordinates_per_vector();
  if (across_) tile_lengths_[*across_] = length_across_;
  for (std::size_t axis = 0; axis < lengths_.size(); ++axis) {
    tile_counts_[axis] = (lengths_[axis] - 1) / tile_lengths_[axis] + 1;
    (is_folded(axis) ? tiles_per_group_ : groups_) *= tile_counts_[axis];
  }
}

bool tiling::is_scattered(const plan::source& from) const {
  return from.from == plan::source::kind::memory && packed_lanes_ == 1 &&
         std::abs(from.at.strides[along_]) > 1;
}

}  // namespace fusile::cpu
