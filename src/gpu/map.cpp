#include <algorithm>
#include <cstdlib>

#include "gpu/accessors.hpp"
#include "gpu/program.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view map_text =
#include "embedded/map.kernel.inc"
    ;
constexpr std::string_view transpose_text =
#include "embedded/transpose.kernel.inc"
    ;

/// The loads that a thread starts at once. On an H100 or H200, little arithmetic runs best with
/// few, and more hides a costly function's set-up.
std::size_t bytes_in_flight(const plan::step& planned) {
  return planned.element.cost() < 32 ? 32 : 128;
}

/// If each element has whole vectors of its own to load, a pack of several would only spread each
/// load of a warp over more lines of the cache.
int largest_pack(const plan::step& planned) {
  const std::size_t last = planned.lengths.size() - 1;
  const auto loads_vectors = [&](const plan::source& input) {
    return input.at.strides[last] == input.neighbours.run_length &&
           input.neighbours.run_length * size_of(input.type) % vector_bytes == 0;
  };
  if (std::ranges::any_of(planned.sources, loads_vectors)) return 1;
  return last == 0 ? any_pack : pack_dividing(planned.lengths[last]);
}

/// Along a shorter axis, most of a tile's threads would idle.
constexpr std::int64_t min_tiled_length = 8;

bool is_transposed(const plan::source& input, std::size_t fast_axis, std::size_t cross_axis) {
  return input.from == plan::source::kind::memory && std::abs(input.at.strides[fast_axis]) > 1 &&
         std::abs(input.at.strides[cross_axis]) == 1;
}

struct transpose_tile {
  std::size_t cross_axis;
  std::uint64_t side;
};

/// The largest tile that helps and fits in shared memory, if any does.
std::optional<transpose_tile> choose_tile(const job& work) {
  const shape& lengths = work.planned.lengths;
  const std::size_t fast_axis = lengths.size() - 1;
  for (std::size_t axis = fast_axis; axis-- > 0;) {
    std::size_t transposed = 0;
    std::size_t widest = 4;
    for (const plan::source& input : work.planned.sources) {
      if (!is_transposed(input, fast_axis, axis)) continue;
      ++transposed;
      widest = std::max(widest, size_of(input.type));
    }
    const std::int64_t shorter = std::min(lengths[axis], lengths[fast_axis]);
    if (transposed == 0 || shorter < min_tiled_length) continue;
    for (std::uint64_t side = shorter > 32 ? 64 : 32; side >= 16; side /= 2) {
      const std::uint64_t bytes = side * (side + 1) * transposed * widest;
      if (bytes <= work.traits.shared_bytes) return transpose_tile{axis, side};
    }
  }
  return {};
}

void prepare_tiled(const job& work, const transpose_tile& tile) {
  const plan::step& planned = work.planned;
  const std::size_t fast_axis = planned.lengths.size() - 1;
  traversal walk = traverse(planned, work.aligned, fast_axis, 1);
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    if (is_transposed(planned.sources[i], fast_axis, tile.cross_axis)) {
      walk.sources[i] = access_pattern::transposed;
    }
  }
  const std::uint64_t cross_length = planned.lengths[tile.cross_axis];
  const std::uint64_t fast_length = planned.lengths[fast_axis];
  walk.grid[tile.cross_axis] = divide_up(cross_length, tile.side);
  walk.grid[fast_axis] = divide_up(fast_length, tile.side);

  const auto batch =
      std::min<std::uint64_t>(batch_size(planned, 1, 64), tile.side * tile.side / group_size);
  const skeleton code{transpose_text,
                      {{"CROSS_AXIS", tile.cross_axis}, {"TILE", tile.side}, {"BATCH", batch}},
                      [&] {
                        return write_locate("locate", 0, fast_axis + 1) +
                               write_transposed_loads(planned, walk) +
                               write_element(work, "Outputs");
                      }};
  const std::uint64_t tiles = walk.grid.elements();
  program(work, code, {{"cross_length", cross_length}, {"fast_length", fast_length}}, &walk)
      .launch(tiles);
}

}  // namespace

void prepare_map(const job& work) {
  if (const std::optional<transpose_tile> tile = choose_tile(work)) {
    prepare_tiled(work, *tile);
    return;
  }

  const plan::step& planned = work.planned;
  const std::size_t rank = planned.lengths.size();
  const bool takes_one = is_bound_by_soft_f64(work);
  const int max_pack = largest_pack(planned);
  const traversal walk = takes_one ? traverse(planned, work.aligned, rank - 1, 1)
                                   : traverse_sharing(planned, work.aligned, rank - 1, max_pack);
  const std::uint64_t batch =
      takes_one ? 1 : map_batch_size(planned, walk.pack, bytes_in_flight(planned));
  const skeleton code{map_text, {{"BATCH", batch}}, [&] {
                        return write_locate("locate", 0, rank) + write_pack_store(planned, walk) +
                               write_element(work, "Outputs");
                      }};
  const std::uint64_t elements = planned.lengths.elements();
  program(work, code, {{"elements", elements}}, &walk)
      .launch(divide_up(elements, group_size * batch * walk.pack));
}

}  // namespace fusile::gpu
