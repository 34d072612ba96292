#include "cpu/tile_runner.hpp"

#include <algorithm>
#include <utility>

#include "cpu/transpose.hpp"

namespace fusile::cpu {
namespace {

using kind = plan::source::kind;

/// Sources that do not fit are gathered or generated lane by lane.
constexpr std::int64_t max_staged_bytes = std::int64_t{160} * 1024;

constexpr std::int64_t word_bytes = size_of(u32);
constexpr std::int64_t philox_batch_words = philox_batch_blocks * philox_block_words;

spacing spacing_of(std::span<const std::int64_t> offsets, std::int64_t unit) {
  const auto steps_by = [&](std::int64_t step) {
    for (std::int64_t lane = 0; lane < std::ssize(offsets); ++lane) {
      if (offsets[lane] != lane * step) return false;
    }
    return true;
  };
  if (steps_by(unit)) return spacing::contiguous;
  if (steps_by(0)) return spacing::broadcast;
  return steps_by(-unit) ? spacing::reversed : spacing::strided;
}

}  // namespace

std::vector<std::uint64_t> constants_of(const plan::step& planned,
                                        const runtime::launch_arguments& arguments) {
  std::vector<std::uint64_t> words;
  words.reserve(planned.scalars.size() + planned.tables.size());
  for (const plan::scalar_ref& number : planned.scalars)
    words.push_back(arguments.value(number.bits));
  for (const plan::buffer_ref& table : planned.tables) words.push_back(arguments.address(table));
  return words;
}

tile_runner::tile_runner(const plan::step& planned, const tiling& cut)
    : planned_(planned), cut_(cut) {
  const std::size_t accesses = planned.sources.size() + planned.targets.size();
  positions_.reserve(accesses);
  patterns_.reserve(accesses);
  walks_.reserve(accesses);
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    const plan::source& from = planned.sources[i];
    const std::int64_t size = size_of(from.type);
    const std::int64_t generated_unit = from.from == kind::philox ? size / word_bytes : 1;
    add_access({&from.at, from.from == kind::memory ? size : generated_unit}, cut.used_lanes());
    patterns_[i].in_memory = from.from == kind::memory;
    try_staging(i);

    // Neither a lone element nor a generated one has a kernel of its own for each spacing.
    const std::size_t turn_axis = cut.turns_across() ? *cut.across() : cut.along();
    patterns_[i].is_fixed = walks_[i].turn_stride == 0 && planned.lengths[turn_axis] > 1;
    if (!patterns_[i].in_memory) patterns_[i].lanes = spacing::strided;
  }
  for (const plan::target& to : planned.targets) {
    const std::int64_t size = size_of(to.buffer.type);
    add_access({&to.at, size}, cut.kept_lanes());
  }
}

void tile_runner::bind(const runtime::launch_arguments& arguments, philox_function generate) {
  generate_ = generate;
  constants_ = constants_of(planned_, arguments);
  for (affine& position : positions_)
    position.origin = position.unit * arguments.value(position.at->offset);
  for (std::size_t i = 0; i < planned_.sources.size(); ++i) {
    const plan::source& from = planned_.sources[i];
    if (from.from == kind::memory) positions_[i].origin += arguments.address(from.buffer);
    if (from.from != kind::philox) continue;
    positions_[i].origin += arguments.value(from.first_word());
    walks_[i].philox_seed = arguments.value(from.seed);
    walks_[i].philox_stream = arguments.value(from.stream());
  }
  for (std::size_t i = planned_.sources.size(); const plan::target& to : planned_.targets) {
    positions_[i++].origin += arguments.address(to.buffer);
  }
}

void tile_runner::run(tile_function kernel, std::int64_t tile_number, std::byte* states) const {
  extent part;
  locate(tile_number, part);
  if (staged_.empty()) {
    invoke(kernel, part, states);
  } else {
    stage_and_invoke(kernel, part, states);
  }
}

void tile_runner::finish(tile_function kernel, std::int64_t group, std::byte* states) const {
  extent part;
  locate(group * cut_.tiles_per_group(), part);
  if (cut_.turns_across()) {
    invoke(kernel, part, states);
    return;
  }
  tile results = state_rows(states, cut_.kept_lanes());
  results.walks = walks_.data();
  results.starts = part.starts.data();
  results.rows = std::min(results.rows, part.length_across);
  kernel(&results);
}

tile tile_runner::state_rows(std::byte* states, std::int64_t lanes) const {
  return {.constants = constants_.data(),
          .rows = cut_.state_vectors(),
          .lanes = lanes,
          .states = states,
          .state_stride = cut_.state_vector_bytes()};
}

void tile_runner::add_access(const affine& position, std::int64_t lanes) {
  const auto& strides = position.at->strides;
  walk walked = walk_of(position.unit * strides[cut_.along()] * cut_.coordinates_per_vector(),
                        cut_.across() ? position.unit * strides[*cut_.across()] : 0);
  for (std::int64_t lane = 0; lane < lanes; ++lane) {
    walked.lane_offsets[lane] = position.unit * cut_.lane_offset(*position.at, lane);
  }
  positions_.push_back(position);
  walks_.push_back(walked);
  patterns_.push_back({spacing_of(std::span(walked.lane_offsets).first(lanes), position.unit)});
}

void tile_runner::try_staging(std::size_t source) {
  const plan::source& from = planned_.sources[source];
  const bool is_consecutive_philox =
      from.from == kind::philox && patterns_[source].lanes == spacing::contiguous;
  if (!is_consecutive_philox && !cut_.is_transposed(from)) return;

  // Philox comes in whole batches of blocks, so it spills past both ends of a row. The spare line
  // before each row also keeps a column from falling into one set of the cache.
  const std::int64_t vector_bytes =
      cut_.coordinates_per_vector() * cut_.packed_lanes() * size_of(from.type);
  const std::int64_t pitch =
      (divide_up(cut_.vectors_along() * vector_bytes, cache_line) + 1) * cache_line;
  const std::int64_t offset = staged_bytes_ + cache_line;
  const std::int64_t end = offset + cut_.length_across() * pitch + philox_batch_words * word_bytes;
  if (end > max_staged_bytes) return;

  staged_.push_back({source, offset, pitch});
  staged_bytes_ = end;
  patterns_[source] = {spacing::contiguous};
  walks_[source] = walk_of(vector_bytes, pitch);
}

walk tile_runner::walk_of(std::int64_t along_stride, std::int64_t across_stride) const {
  if (cut_.turns_across()) return {.row_stride = along_stride, .turn_stride = across_stride};
  return {.row_stride = across_stride, .turn_stride = along_stride};
}

void tile_runner::locate(std::int64_t tile_number, extent& found) const {
  const coordinates first = cut_.first_coordinates(tile_number);
  const shape& lengths = planned_.lengths;
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    const affine& position = positions_[i];
    std::int64_t element = 0;
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
      element += first[axis] * position.at->strides[axis];
    }
    found.starts[i] = position.origin + static_cast<std::uint64_t>(element) * position.unit;
  }
  const auto clipped = [&](std::size_t axis, std::int64_t length) {
    return std::min(length, lengths[axis] - first[axis]);
  };
  found.length_along = clipped(cut_.along(), cut_.vectors_along() * cut_.coordinates_per_vector());
  found.length_across = cut_.across() ? clipped(*cut_.across(), cut_.length_across()) : 1;
}

// Not inlined, so that only steps which stage need the room on the stack.
[[gnu::noinline]] void tile_runner::stage_and_invoke(tile_function kernel, extent& part,
                                                     std::byte* states) const {
  alignas(cache_line) std::array<std::byte, max_staged_bytes> staging;
  for (const auto& [source, offset, pitch] : staged_) {
    const plan::source& from = planned_.sources[source];
    const std::int64_t unit = positions_[source].unit;
    const matrix<std::byte> rows{staging.data() + offset, pitch};
    std::uint64_t& start = part.starts[source];
    if (from.from == kind::memory) {
      transpose({reinterpret_cast<const std::byte*>(start), unit * from.at.strides[cut_.along()]},
                rows, part.length_along, part.length_across, unit);
    } else {
      const std::int64_t words = part.length_along * cut_.packed_lanes() * unit;
      for (std::int64_t row = 0; row < part.length_across; ++row) {
        if (row > 0) start += unit * from.at.strides[*cut_.across()];
        const std::int64_t early = start % philox_block_words;
        generate_(walks_[source].philox_seed, walks_[source].philox_stream,
                  start / philox_block_words, divide_up(early + words, philox_batch_words),
                  rows.at(row, -early * word_bytes));
      }
    }
    start = reinterpret_cast<std::uint64_t>(rows.first);
  }
  invoke(kernel, part, states);
}

/// Calls `kernel` for the whole vectors along, then for the ragged one.
void tile_runner::invoke(tile_function kernel, extent& part, std::byte* states) const {
  const bool turns_across = cut_.turns_across();
  tile piece = state_rows(states, 0);
  piece.walks = walks_.data();
  piece.starts = part.starts.data();
  if (piece.rows == 1) piece.state_stride = 0;
  (turns_across ? piece.turns : piece.rows) = part.length_across;

  const auto invoke_for = [&](std::int64_t vectors, std::int64_t coordinates_in_each) {
    (turns_across ? piece.rows : piece.turns) = vectors;
    piece.lanes = coordinates_in_each * cut_.packed_lanes();
    kernel(&piece);
  };
  const std::int64_t whole = part.length_along / cut_.coordinates_per_vector();
  const std::int64_t rest = part.length_along % cut_.coordinates_per_vector();
  const auto move_by = [&](std::int64_t rows, std::int64_t turns) {
    for (std::size_t i = 0; i < walks_.size(); ++i) {
      part.starts[i] += rows * walks_[i].row_stride + turns * walks_[i].turn_stride;
    }
    piece.states += rows * piece.state_stride;
  };

  // To keep the order, each row's ragged vector must come before the next row.
  const bool goes_by_rows = cut_.keeps_order() && whole > 0 && rest > 0;
  const std::int64_t passes = goes_by_rows ? std::exchange(piece.rows, 1) : 1;
  for (std::int64_t pass = 0; pass < passes; ++pass) {
    if (pass > 0) move_by(1, -whole);
    if (whole > 0) invoke_for(whole, cut_.coordinates_per_vector());
    if (rest == 0) return;
    move_by(turns_across ? whole : 0, turns_across ? 0 : whole);
    invoke_for(1, rest);
  }
}

}  // namespace fusile::cpu
