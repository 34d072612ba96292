#include "gpu/matrix_formulas.hpp"
#include "gpu/program.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view sums_text =
#include "embedded/team_sums.kernel.inc"
    ;
constexpr std::string_view product_text =
#include "embedded/sparse_product.kernel.inc"
    ;

/// Shared memory that is not taken stays a cache, which the loads from the vector need.
constexpr std::uint64_t tile_bytes = 8 << 10;

}  // namespace

void prepare_sparse_product(const job& work) {
  const plan::step& planned = work.planned;
  const dtype type = planned.sources[0].type;
  const std::uint64_t tile = tile_bytes / size_of(type);
  const std::uint64_t rows = planned.lengths[0];
  const std::uint64_t entries = planned.get<plan::library_call>()->source_lengths[0][0];
  const std::uint64_t tiles = divide_up(rows + entries, tile);

  const skeleton code{product_text, {{"TILE", tile}}, [&] {
                        return write_numbers(type, formulas_for(graph::routine::sparse_product),
                                             work.traits)
                            .append(sums_text);
                      }};
  program kernel(work, code,
                 {{"values", start_of(planned.sources[0])},
                  {"columns", start_of(planned.sources[1])},
                  {"offsets", start_of(planned.sources[2])},
                  {"x", start_of(planned.sources[3])},
                  {"y", start_of(planned.targets[0])},
                  {"cuts", work.scratch(4 * (tiles + 1))},
                  {"carries", work.scratch(tiles * size_of(type))},
                  {"rows", rows},
                  {"entries", entries},
                  {"tiles", tiles},
                  {"phase", 0}});
  const launch_size thread_for_each_tile(divide_up(tiles + 1, group_size), tiles);
  kernel.launch(thread_for_each_tile);
  kernel.launch({tiles, rows + entries}, {{"phase", 1}});
  if (tiles > 1) kernel.launch(thread_for_each_tile, {{"phase", 2}});
}

}  // namespace fusile::gpu
