#include "cpu/job.hpp"
#include "cpu/kernels.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

class tiled_map final : public grouped_step {
 public:
  explicit tiled_map(const job& work) : grouped_step(work, define_map) {}

  void bind(const runtime::launch_arguments& arguments) override {
    grouped_step::bind(arguments);
    map_ = code.function<tile_function>(map_name);
  }

  void run_groups(std::int64_t first, std::int64_t end) const override {
    runtime::for_each_block(end - first, cut.tiles_per_task(),
                            [&](std::int64_t tile) { tiles.run(map_, first + tile); });
  }

 private:
  tile_function map_ = nullptr;
};

}  // namespace

std::shared_ptr<grouped_step> prepare_map(const job& work) {
  return std::make_shared<tiled_map>(work);
}

}  // namespace fusile::cpu
