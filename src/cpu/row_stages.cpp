#include <algorithm>
#include <numeric>

#include "cpu/job.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

using stage_list = std::vector<std::shared_ptr<grouped_step>>;

/// Sources and results of so many f32 fit a level 2 cache many times over.
constexpr std::int64_t block_elements = 1 << 14;

/// One stage as a step of its own, without the sources that only other stages read.
plan::step stage_alone(const plan::step& staged, const graph::function& element,
                       plan::step_kind kind, std::span<const plan::target> targets) {
  plan::step alone{.lengths = staged.lengths,
                   .tables = staged.tables,
                   .scalars = staged.scalars,
                   .element = {.body = element.body, .results = element.results},
                   .kind = std::move(kind),
                   .targets = {targets.begin(), targets.end()}};
  for (graph::instruction& line : alone.element.body) {
    if (line.code != graph::op::argument) continue;
    alone.sources.push_back(staged.sources[std::exchange(line.immediate, alone.sources.size())]);
    alone.element.arguments.push_back(line.type);
  }
  return alone;
}

stage_list prepare_stages(const job& work) {
  stage_list stages;
  std::span<const plan::target> targets = work.planned.targets;
  for (const auto& [element, folding] : work.planned.get<plan::row_stages>()->folds) {
    const std::size_t count = folding.finish.results.size();
    stages.push_back(prepare_fold(
        work.for_part(stage_alone(work.planned, element, folding, targets.first(count)))));
    targets = targets.subspan(count);
  }
  if (!targets.empty()) {
    stages.push_back(prepare_map(
        work.for_part(stage_alone(work.planned, work.planned.element, plan::map{}, targets))));
  }
  return stages;
}

/// A block has one coordinate on each axis before `axis`, `length` of them on that, and all on the
/// later ones. It is made of whole tiles of every stage.
struct block_shape {
  std::size_t axis = 0;
  std::int64_t length = 1;
  /// The product of the lengths before `axis`.
  std::int64_t outer = 1;
};

block_shape choose_blocks(const plan::step& staged, const stage_list& stages) {
  block_shape block;
  std::int64_t inner = staged.lengths.elements();
  for (;; ++block.axis) {
    inner /= staged.lengths[block.axis];
    for (const auto& stage : stages)
      block.length = std::lcm(block.length, stage->cut.tile_length(block.axis));
    if (block.axis + 1 == staged.first_fold()->kept_rank || block.length > 1 ||
        inner <= block_elements)
      break;
    block.outer *= staged.lengths[block.axis];
  }
  block.length *= divide_up(block_elements, block.length * inner);
  return block;
}

}  // namespace

step_runner prepare_row_stages(const job& work) {
  stage_list stages = prepare_stages(work);
  const block_shape block = choose_blocks(work.planned, stages);
  const std::int64_t axis_length = work.planned.lengths[block.axis];
  return
      [stages = std::move(stages), block, axis_length](const runtime::launch_arguments& arguments) {
        for (const auto& stage : stages) stage->bind(arguments);
        const std::int64_t along = divide_up(axis_length, block.length);
        runtime::for_each_block(block.outer * along, 1, [&](std::int64_t number) {
          const std::int64_t first = number % along * block.length;
          for (const auto& stage : stages) {
            const std::int64_t tile_length = stage->cut.tile_length(block.axis);
            const std::int64_t tiles = divide_up(axis_length, tile_length);
            const std::int64_t inner_groups = stage->cut.groups() / (block.outer * tiles);
            const auto group_at = [&](std::int64_t coordinate) {
              return (number / along * tiles + std::min(coordinate / tile_length, tiles)) *
                     inner_groups;
            };
            stage->run_groups(group_at(first), group_at(first + block.length));
          }
        });
      };
}

}  // namespace fusile::cpu
