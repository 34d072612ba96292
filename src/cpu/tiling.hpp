#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/tile.hpp"
#include "plan/step.hpp"

namespace fusile::cpu {

using coordinates = std::array<std::int64_t, max_rank>;

/// The room for the states of one tile's rows. It lives on the stack.
inline constexpr std::int64_t max_tile_state_bytes = std::int64_t{16} * 1024;

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// How a step is cut into vectors and tiles. It follows from the step alone, and never from the
/// number of threads, so a fold is grouped in the same way on every run. What decides the order of
/// an ordered fold follows from its shape alone: the axes of the lanes, and the sizes along folded
/// axes.
///
/// Vectors advance `along` one axis. Axes too short to fill a vector are packed into its lanes
/// whole. A tile is some vectors along, by some coordinates `across` a second axis.
class tiling {
 public:
  explicit tiling(const plan::step& planned);

  std::size_t along() const { return along_; }
  std::optional<std::size_t> across() const { return across_; }
  bool is_folded(std::size_t axis) const { return axis >= kept_rank_; }

  /// Whether tiles, their rows and their lanes all follow row-major order, as a scan needs.
  bool keeps_order() const { return keeps_order_; }

  /// The lanes that one coordinate along takes, and how many such coordinates a vector holds.
  std::int64_t packed_lanes() const { return packed_lanes_; }
  std::int64_t coordinates_per_vector() const { return lane_count / packed_lanes_; }

  /// The lanes in use in the fullest vector. In a fold, lanes that are a multiple of `kept_lanes`
  /// apart belong to the same result.
  std::int64_t used_lanes() const { return used_lanes_; }
  std::int64_t kept_lanes() const { return kept_lanes_; }

  /// How many elements `at` moves from lane 0 to `lane`.
  std::int64_t lane_offset(const plan::access& at, std::int64_t lane) const;

  /// Whether `from` is scattered along but consecutive across, and so worth transposing.
  bool is_transposed(const plan::source& from) const;

  /// The size of a whole tile.
  std::int64_t vectors_along() const { return vectors_along_; }
  std::int64_t length_across() const { return length_across_; }

  /// Whether the kernel's inner loop runs across, and its rows along, as it folds into each lane's
  /// own result. Otherwise it is the other way round.
  bool turns_across() const { return kept_rank_ < lengths_.size() && !is_folded(along_); }

  /// Tiles are numbered in row-major order. A group is the tiles that share their results.
  std::int64_t groups() const { return groups_; }
  std::int64_t tiles_per_group() const { return tiles_per_group_; }
  std::int64_t tile_length(std::size_t axis) const { return tile_lengths_[axis]; }
  coordinates first_coordinates(std::int64_t tile_number) const;

  /// How many tiles are worth handing to another thread.
  std::int64_t tiles_per_task() const { return tiles_per_task_; }

  /// How many tiles of a fold or scan may join one running state before sums go on in a tree.
  std::int64_t tiles_per_leaf() const { return tiles_per_leaf_; }

  /// In a fold: how many vectors of states a tile has, and the bytes of each.
  std::int64_t state_vectors() const;
  std::int64_t state_vector_bytes() const { return state_vector_bytes_; }

 private:
  void choose_lanes(const plan::step& planned);
  void choose_across(const plan::step& planned);
  void choose_size(const plan::step& planned);
  void choose_ordered_size(const plan::step& planned);
  std::int64_t transposed_bytes(const plan::step& planned) const;
  void count_tiles();
  bool is_scattered(const plan::source& from) const;

  shape lengths_;
  std::size_t kept_rank_;
  bool keeps_order_;
  bool is_ordered_fold_;

  /// The axis of neighbouring lanes comes first.
  std::vector<std::size_t> packed_axes_;
  std::size_t along_ = 0;
  std::optional<std::size_t> across_;
  std::int64_t packed_lanes_ = 1;
  std::int64_t used_lanes_ = 1;
  std::int64_t kept_lanes_ = 1;

  std::int64_t vectors_along_ = 1;
  std::int64_t length_across_ = 1;
  coordinates tile_lengths_{};
  coordinates tile_counts_{};
  std::int64_t groups_ = 1;
  std::int64_t tiles_per_group_ = 1;
  std::int64_t tiles_per_task_ = 1;
  std::int64_t tiles_per_leaf_ = 1;
  std::int64_t state_vector_bytes_ = 0;
};

}  // namespace fusile::cpu
