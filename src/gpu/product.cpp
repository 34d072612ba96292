#include <algorithm>
#include <cstdlib>

#include "gpu/dialect.hpp"
#include "gpu/program.hpp"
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
constexpr std::string_view matrices_text =
#include "embedded/product_matrices.kernel.inc"
    ;
constexpr std::string_view product_text =
#include "embedded/product.kernel.inc"
    ;

std::uint64_t total_bytes(dtype type) { return std::max<std::uint64_t>(size_of(type), 4); }
std::uint64_t lanes_of(dtype type) { return vector_bytes / total_bytes(type); }

/// A tile's rows and columns, a patch's, and the steps of a stage.
struct tile_shape {
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t patch_rows;
  std::uint64_t patch_columns;
  std::uint64_t depth;

  /// It takes nearly this many groups for each multiprocessor for the tile to beat the next
  /// smaller.
  std::uint64_t min_rounds = 1;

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
constexpr std::array<tile_shape, 8> tile_shapes{{{256, 128, 16, 8, 8, 3},
                                                 {128, 128, 16, 8, 16},
                                                 {128, 128, 8, 8, 16},
                                                 {128, 64, 8, 8, 16},
                                                 {64, 64, 4, 4, 16},
                                                 {256, 32, 8, 4, 16},
                                                 {32, 256, 4, 8, 16},
                                                 {32, 32, 8, 4, 64}}};

/// A product in software is long, so this tile's kernel has only eight. It has one team, as the
/// kernel could not add the totals of several.
constexpr tile_shape soft_f64_tile{32, 32, 2, 2, 2};

/// For the matrix units. Its patch is a warp's, and counts matrices of 16 by 16.
constexpr tile_shape matrix_tile{128, 128, 4, 2, 64};

bool is_soft(dtype type, const device_traits& device) { return type == f64 && !device.has_f64; }

/// The largest tile that fits in registers, fills the device, and covers less than twice the area
/// that the smallest does.
tile_shape choose_tile(const product_batch& batch, const device_traits& device) {
  if (is_soft(batch.type, device)) return soft_f64_tile;
  const std::uint64_t enough_groups = device.multiprocessors - device.multiprocessors / 11;
  const auto fits_registers = [&](const tile_shape& tried) {
    return tried.patch_rows * tried.patch_columns * total_bytes(batch.type) <= device.patch_bytes;
  };
  const auto suits = [&](const tile_shape& tried) {
    return fits_registers(tried) && tried.groups(batch) >= tried.min_rounds * enough_groups &&
           tried.area(batch) < 2 * tile_shapes.back().area(batch);
  };
  tile_shape chosen = *std::find_if(tile_shapes.begin(), tile_shapes.end() - 1, suits);
  // The smallest tile has threads to spare, so it can take smaller patches in fewer teams.
  while (!fits_registers(chosen)) {
    (chosen.patch_rows > chosen.patch_columns ? chosen.patch_rows : chosen.patch_columns) /= 2;
  }
  while (chosen.shared_bytes(batch.type) > device.shared_bytes) chosen.depth /= 2;
  return chosen;
}

/// The kernel's LEFT_ORDER and RIGHT_ORDER.
enum class load_order : std::uint8_t { along_inner, along_outer, outer_vectors, inner_vectors };

load_order without_vectors(const factor& side) {
  const bool lies_along_inner =
      side.outer_stride == 0 || std::abs(side.inner_stride) < std::abs(side.outer_stride);
  return lies_along_inner ? load_order::along_inner : load_order::along_outer;
}

/// The address of `side` counts from the start of this source's access.
load_order order_for(const job& work, std::size_t source, const product_batch& batch) {
  const factor& side = source == 0 ? batch.left : batch.right;
  const std::int64_t start =
      work.planned.sources[source].at.fixed_offset.value_or(work.aligned.memory);
  // Whether lines of `length`, `apart` from each other, are made of whole vectors.
  const auto holds_vectors = [&](std::int64_t stride, std::int64_t length, std::int64_t apart) {
    const std::uint64_t lengths = length | apart | side.batch_stride | start;
    return stride == 1 && side.address % vector_bytes == 0 &&
           lengths * size_of(batch.type) % vector_bytes == 0;
  };
  using enum load_order;
  if (holds_vectors(side.outer_stride, side.outer_length, side.inner_stride)) return outer_vectors;
  if (holds_vectors(side.inner_stride, batch.inner_length, side.outer_stride)) return inner_vectors;
  return without_vectors(side);
}

/// `to_TYPE(x)`, which gives a tuple of one.
std::string write_conversion(dtype from, dtype to, const device_traits& device) {
  graph::builder code;
  const graph::function cast = code.finish({graph::cast(to, code.argument(from))});
  const std::string tuple = "As_" + to_string(to);
  const std::string head = (to == f32 ? "to_f32(" : "to_half(") + type_name(from) + " x)";
  return write_tuple(tuple, cast.result_types()) +
         write_function({tuple, head, {"x"}}, cast, device);
}

/// `soft_mul_add(a, b, c)`, which gives a tuple of one.
std::string write_soft_mul_add(const device_traits& device) {
  graph::builder code;
  const graph::values operands = code.arguments(std::array{f64, f64, f64});
  const graph::function fused = code.finish({code.apply(graph::op::mul_add, operands)});
  return write_tuple("Fused", fused.result_types()) +
         write_function({"Fused", "soft_mul_add(f64 a, f64 b, f64 c)", {"a", "b", "c"}}, fused,
                        device);
}

skeleton skeleton_for(const job& work, const product_batch& batch, const tile_shape& tile) {
  const device_traits& device = work.traits;
  const auto order_of = [&](const factor& side, std::size_t source) {
    const bool widens = size_of(batch.type) < total_bytes(batch.type);
    return word(widens ? without_vectors(side) : order_for(work, source, batch));
  };
  const dtype type = batch.type;
  const std::uint64_t lanes = lanes_of(type);
  const bool stores_vectors =
      size_of(batch.result_type) == total_bytes(type) && batch.right.outer_length % lanes == 0;
  const auto write_functions = [type, &device] {
    const std::string halves =
        is_float(type) && size_of(type) == 2
            ? write_conversion(type, f32, device) + write_conversion(f32, type, device)
            : "";
    return halves + (is_soft(type, device) ? write_soft_mul_add(device) : "") +
           std::string(values_text);
  };
  return {product_text,
          {{"IS_FLOAT", is_float(type) ? 1U : 0U},
           constant("IS_SOFT", is_soft(type, device)),
           {"ELEMENT_BYTES", size_of(type)},
           {"TOTAL_BYTES", total_bytes(type)},
           {"RESULT_BYTES", size_of(batch.result_type)},
           {"THREADS_DOWN", tile.rows / tile.patch_rows},
           {"THREADS_ACROSS", tile.columns / tile.patch_columns},
           {"ROW_VECTORS", tile.patch_rows / lanes},
           {"COLUMN_VECTORS", tile.patch_columns / lanes},
           {"DEPTH", tile.depth},
           {"LEFT_ORDER", order_of(batch.left, 0)},
           {"RIGHT_ORDER", order_of(batch.right, 1)},
           {"STORES_VECTORS", stores_vectors ? 1U : 0U}},
          write_functions,
          /*element_cost=*/1};
}

bool suits_matrix_units(const job& work, const product_batch& batch) {
  constexpr std::uint64_t stage_bytes = 36 << 10;
  return work.traits.has_matrix_units && work.traits.warp_size == 32 &&
         work.traits.shared_bytes >= stage_bytes && batch.type == f16 &&
         batch.right.outer_length % 8 == 0 &&
         order_for(work, 0, batch) >= load_order::outer_vectors &&
         order_for(work, 1, batch) >= load_order::outer_vectors;
}

skeleton matrix_skeleton(const job& work, const product_batch& batch, const tile_shape& tile) {
  const auto is_along_inner = [&](std::size_t source) {
    return order_for(work, source, batch) == load_order::inner_vectors;
  };
  return {matrices_text,
          {{"RESULT_BYTES", size_of(batch.result_type)},
           {"PATCH_ROWS", tile.patch_rows},
           {"PATCH_COLUMNS", tile.patch_columns},
           {"DEPTH", tile.depth},
           constant("LEFT_ALONG_INNER", is_along_inner(0)),
           constant("RIGHT_ALONG_INNER", is_along_inner(1))},
          [&work] { return write_conversion(f32, f16, work.traits); },
          /*element_cost=*/1};
}

void launch_tiles(const job& work, const product_batch& batch) {
  const bool uses_matrices = suits_matrix_units(work, batch);
  const tile_shape tile = uses_matrices ? matrix_tile : choose_tile(batch, work.traits);
  const auto bytes = [&](std::int64_t stride) { return word(stride) * size_of(batch.type); };
  program(work, (uses_matrices ? matrix_skeleton : skeleton_for)(work, batch, tile),
          {{"tiles_down", tile.down(batch)},
           {"tiles_across", tile.across(batch)},
           {"rows", word(batch.left.outer_length)},
           {"columns", word(batch.right.outer_length)},
           {"steps", word(batch.inner_length)},
           {"left", start_of(work.planned.sources[0]) + batch.left.address},
           {"left_outer_stride", bytes(batch.left.outer_stride)},
           {"left_inner_stride", bytes(batch.left.inner_stride)},
           {"left_batch_stride", bytes(batch.left.batch_stride)},
           {"right", start_of(work.planned.sources[1]) + batch.right.address},
           {"right_outer_stride", bytes(batch.right.outer_stride)},
           {"right_inner_stride", bytes(batch.right.inner_stride)},
           {"right_batch_stride", bytes(batch.right.batch_stride)},
           {"result", start_of(work.planned.targets[0]) + batch.result},
           {"result_stride", word(batch.result_stride)}})
      .launch({tile.groups(batch), tile.area(batch) * batch.inner_length});
}

}  // namespace

void prepare_product(const job& work) {
  for (const product_batch& batch : runtime::batches_of(work.planned)) launch_tiles(work, batch);
}

}  // namespace fusile::gpu
