#include "cpu/engine.hpp"

#include "cpu/fold.hpp"
#include "cpu/kernels.hpp"
#include "cpu/merge_sort.hpp"
#include "cpu/mtgp32.hpp"
#include "cpu/product.hpp"
#include "cpu/radix_sort.hpp"
#include "cpu/scan.hpp"
#include "cpu/scatter.hpp"
#include "runtime/counters.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

void run_map(const launch& work) {
  const tiling cut(work.planned);
  tile_runner tiles(work.planned, work.buffers, cut);
  const auto map = work.compile(tiles, define_map).function<tile_function>(map_name);
  runtime::for_each_block(cut.groups(), cut.tiles_per_task(),
                          [&](std::int64_t tile_number) { tiles.run(map, tile_number); });
}

}  // namespace

void engine::run(const plan::step& planned, const runtime::bindings& buffers,
                 runtime::kernel_cache& kernels, runtime::memory_pool& scratch) {
  if (planned.ends_in<plan::mtgp32_draw>()) {
    run_mtgp32(planned, buffers, *this, kernels, scratch);
    return;
  }
  const launch work{planned, buffers, kernels, compiler_, scratch};
  if (planned.ends_in<plan::stores>()) run_map(work);
  if (planned.ends_in<plan::fold>()) run_fold(work);
  if (planned.ends_in<plan::scan>()) run_scan(work);
  if (planned.ends_in<plan::scatter>()) run_scatter(work);
  if (planned.ends_in<plan::product>()) run_product(planned, buffers);
  if (const auto* sorting = planned.ends_in<plan::sort>()) {
    (sorting->compares ? run_merge_sort : run_radix_sort)(work);
  }
  runtime::count_launch();
}

}  // namespace fusile::cpu
