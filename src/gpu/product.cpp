#include "gpu/product.hpp"

#include <algorithm>
#include <cstdlib>

#include "gpu/dialect.hpp"
#include "graph/arithmetic.hpp"
#include "runtime/product.hpp"

// kernels/product.kernel explains stages, patches and teams.
namespace fusile::gpu {
namespace {

using runtime::factor;
using runtime::product_batch;

constexpr std::string_view values_text =
#include "embedded/product_values.kernel.inc"
    ;
constexpr std::string_view product_text =
#include "embedded/product.kernel.inc"
    ;

/// Nearly one for each multiprocessor of a large GPU.
constexpr std::uint64_t enough_groups = 120;

/// Half of the registers that a thread may have.
constexpr std::uint64_t max_patch_bytes = 512;

std::uint64_t total_bytes(dtype type) { return std::max<std::uint64_t>(size_of(type), 4); }
std::uint64_t lanes_of(dtype type) { return vector_bytes / total_bytes(type); }

/// A tile's rows and columns, a patch's, and the steps of a stage.
struct tiling {
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t patch_rows;
  std::uint64_t patch_columns;
  std::uint64_t depth;

  /// It takes this many groups for the tile to beat the next smaller.
  std::uint64_t min_groups = enough_groups;

  std::uint64_t down(const product_batch& batch) const {
    return divide_up(batch.left.outer_length, rows);
  }
  std::uint64_t across(const product_batch& batch) const {
    return divide_up(batch.right.outer_length, columns);
  }
  std::uint64_t groups(const product_batch& batch) const {
    return batch.count * down(batch) * across(batch);
  }
  std::uint64_t area(const product_batch& batch) const { return groups(batch) * rows * columns; }
  std::uint64_t shared_bytes(dtype type) const {
    return 2 * depth * ((rows + columns) * total_bytes(type) + vector_bytes);
  }
};

/// Largest first, as tuned on an H100. The first gains too little to pay for a round of groups that
/// is partly idle.
constexpr std::array<tiling, 8> tilings{{{256, 128, 16, 8, 8, 3 * enough_groups},
                                         {128, 128, 16, 8, 16},
                                         {128, 128, 8, 8, 16},
                                         {128, 64, 8, 8, 16},
                                         {64, 64, 4, 4, 16},
                                         {256, 32, 8, 4, 16},
                                         {32, 256, 4, 8, 16},
                                         {32, 32, 8, 4, 64}}};

/// The largest tile that fits in registers, fills the device, and covers less than twice the area
/// that the smallest does.
tiling choose_tiling(const product_batch& batch, const device_traits& device) {
  const auto suits = [&](const tiling& tried) {
    return tried.patch_rows * tried.patch_columns * total_bytes(batch.type) <= max_patch_bytes &&
           tried.groups(batch) >= tried.min_groups &&
           tried.area(batch) < 2 * tilings.back().area(batch);
  };
  tiling chosen = *std::find_if(tilings.begin(), tilings.end() - 1, suits);
  while (chosen.shared_bytes(batch.type) > device.shared_bytes) chosen.depth /= 2;
  return chosen;
}

/// The kernel's LEFT_ORDER and RIGHT_ORDER.
enum class load_order : std::uint8_t { along_inner, along_outer, outer_vectors, inner_vectors };

load_order order_for(const factor& side, const product_batch& batch) {
  // Whether lines of `length`, `apart` from each other, are made of whole vectors.
  const auto holds_vectors = [&](std::int64_t stride, std::int64_t length, std::int64_t apart) {
    const std::uint64_t lengths = length | apart | side.batch_stride;
    return stride == 1 && size_of(batch.type) == total_bytes(batch.type) &&
           side.address % vector_bytes == 0 && lengths % lanes_of(batch.type) == 0;
  };
  using enum load_order;
  if (holds_vectors(side.outer_stride, side.outer_length, side.inner_stride)) return outer_vectors;
  if (holds_vectors(side.inner_stride, batch.inner_length, side.outer_stride)) return inner_vectors;
  const bool lies_along_inner =
      side.outer_stride == 0 || std::abs(side.inner_stride) < std::abs(side.outer_stride);
  return lies_along_inner ? along_inner : along_outer;
}

/// `to_TYPE(x)`, which gives a tuple of one.
std::string write_conversion(dtype from, dtype to, const device_traits& device) {
  graph::builder code;
  const graph::function cast = code.finish({graph::cast(to, code.argument(from))});
  const std::string tuple = "As_" + to_string(to);
  const std::string head = "to_" + to_string(to) + "(" + type_name(from) + " x)";
  return write_tuple(tuple, cast.result_types()) +
         write_function({tuple, head, {"x"}}, cast, device);
}

skeleton skeleton_for(const product_batch& batch, const tiling& tile, const device_traits& device) {
  const dtype type = batch.type;
  const std::uint64_t lanes = lanes_of(type);
  const bool stores_vectors =
      size_of(batch.result_type) == total_bytes(type) && batch.right.outer_length % lanes == 0;
  const auto write_functions = [type, &device] {
    const std::string halves =
        type == f16 ? write_conversion(f16, f32, device) + write_conversion(f32, f16, device) : "";
    return halves + std::string(values_text);
  };
  return {product_text,
          {{"IS_FLOAT", is_float(type) ? 1U : 0U},
           {"ELEMENT_BYTES", size_of(type)},
           {"TOTAL_BYTES", total_bytes(type)},
           {"RESULT_BYTES", size_of(batch.result_type)},
           {"THREADS_DOWN", tile.rows / tile.patch_rows},
           {"THREADS_ACROSS", tile.columns / tile.patch_columns},
           {"ROW_VECTORS", tile.patch_rows / lanes},
           {"COLUMN_VECTORS", tile.patch_columns / lanes},
           {"DEPTH", tile.depth},
           {"LEFT_ORDER", static_cast<std::uint64_t>(order_for(batch.left, batch))},
           {"RIGHT_ORDER", static_cast<std::uint64_t>(order_for(batch.right, batch))},
           {"STORES_VECTORS", stores_vectors ? 1U : 0U}},
          write_functions};
}

void launch_tiles(const job& work, const product_batch& batch) {
  const device_traits& device = work.device.traits();
  const tiling tile = choose_tiling(batch, device);
  const auto word = [](std::int64_t number) { return static_cast<std::uint64_t>(number); };
  const auto bytes = [&](std::int64_t stride) { return word(stride) * size_of(batch.type); };
  program(work, skeleton_for(batch, tile, device),
          {{"groups", tile.groups(batch)},
           {"tiles_down", tile.down(batch)},
           {"tiles_across", tile.across(batch)},
           {"rows", word(batch.left.outer_length)},
           {"columns", word(batch.right.outer_length)},
           {"steps", word(batch.inner_length)},
           {"left", batch.left.address},
           {"left_outer_stride", bytes(batch.left.outer_stride)},
           {"left_inner_stride", bytes(batch.left.inner_stride)},
           {"left_batch_stride", bytes(batch.left.batch_stride)},
           {"right", batch.right.address},
           {"right_outer_stride", bytes(batch.right.outer_stride)},
           {"right_inner_stride", bytes(batch.right.inner_stride)},
           {"right_batch_stride", bytes(batch.right.batch_stride)},
           {"result", batch.result},
           {"result_stride", word(batch.result_stride)}})
      .launch(tile.groups(batch));
}

}  // namespace

void run_product(const job& work) {
  if (work.device.multiply(work.planned, work.buffers)) return;
  runtime::for_each_batch(work.planned, work.buffers,
                          [&](const product_batch& batch) { launch_tiles(work, batch); });
}

}  // namespace fusile::gpu
