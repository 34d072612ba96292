#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/job.hpp"
#include "cpu/scan_kernels.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

using graph::scan_output;

/// Blocks are totalled and stored in rounds, so that the second pass finds its sources in the
/// cache. This many for each thread are about 1 MiB of f32.
constexpr std::int64_t round_blocks_per_thread = 64;

/// The total of a growing run of states. It holds a balanced tree for each bit of their count, so
/// the error of a float sum grows only with the logarithm of that.
class growing_total {
 public:
  growing_total(join_function join, const tile& constants) : join_(join), constants_(constants) {}

  /// There must be at least one state.
  const scan_state& total() const { return trees_[std::popcount(count_) - 1].with_earlier; }

  void append(scan_state later) {
    int depth = std::popcount(count_);
    for (int carries = std::countr_one(count_++); carries > 0; --carries) {
      join_(&constants_, trees_[--depth].own.data(), later.data());
    }
    trees_[depth].own = later;
    if (depth > 0) join_(&constants_, trees_[depth - 1].with_earlier.data(), later.data());
    trees_[depth].with_earlier = later;
  }

 private:
  struct tree {
    scan_state own;
    scan_state with_earlier;
  };

  join_function join_;
  tile constants_;
  std::uint64_t count_ = 0;
  std::array<tree, 64> trees_;
};

/// What a block holds, after the first pass; then what lies before it, for the second.
struct block_summary {
  std::int64_t flagged;
  std::int64_t unflagged;
  scan_state total;
};

std::int64_t count_blocks(const tiling& cut) {
  return divide_up(cut.groups(), cut.tiles_per_leaf());
}

class block_scan {
 public:
  block_scan(const tiled_step& work, const runtime::launch_arguments& arguments,
             std::int64_t round_blocks)
      : kind_(*work.planned.get<plan::scan>()),
        capacity_(work.planned.targets.front().buffer.elements()),
        cut_(work.cut),
        tiles_(work.tiles),
        scan_(work.code.function<tile_function>(scan_name)),
        blocks_(count_blocks(work.cut)),
        round_blocks_(round_blocks),
        summaries_(elements_at<block_summary>(arguments.scratch.front())),
        earlier_(work.code.function<join_function>(join_name), work.tiles.state_rows(nullptr, 1)) {
    for (const plan::target& result : work.planned.targets)
      targets_.push_back(arguments.address(result.buffer));
  }

  void run() {
    for (std::int64_t first = 0; first < blocks_; first += round_blocks_) {
      run_round(first, std::min(round_blocks_, blocks_ - first));
    }
  }

 private:
  bool partitions() const { return kind_.stores == scan_output::partition; }

  void run_round(std::int64_t first, std::int64_t count) {
    const std::int64_t grain = divide_up(cut_.tiles_per_task(), cut_.tiles_per_leaf());

    const bool spares_last = first + count == blocks_ && !partitions();
    const std::int64_t totalled = spares_last ? count - 1 : count;
    runtime::for_each_block(totalled, grain,
                            [&](std::int64_t i) { summaries_[i] = total(first + i); });
    runtime::run_here([&] {
      for (std::int64_t i = 0; i < totalled; ++i) pass(first + i, summaries_[i]);
    });
    if (spares_last) summaries_[totalled] = before(first + totalled);

    const std::int64_t skipped = kind_.stores == scan_output::last ? totalled : 0;
    runtime::for_each_block(count - skipped, grain, [&](std::int64_t i) {
      store(first + skipped + i, summaries_[skipped + i]);
    });
  }

  block_summary total(std::int64_t block) const {
    scan_progress progress;
    run_tiles(block, progress);
    return {progress.flagged, progress.unflagged, progress.running};
  }

  block_summary before(std::int64_t block) const {
    return {flagged_, unflagged_, block > 0 ? earlier_.total() : scan_state{}};
  }

  /// Adds a block to what has gone by, and leaves in `summary` what came before it.
  void pass(std::int64_t block, block_summary& summary) {
    const block_summary own = std::exchange(summary, before(block));
    flagged_ += own.flagged;
    unflagged_ += own.unflagged;
    earlier_.append(own.total);
  }

  void store(std::int64_t block, const block_summary& start) const {
    scan_progress progress{.targets = targets_.data(),
                           .flagged = start.flagged,
                           .unflagged = flagged_ + start.unflagged,
                           .capacity = capacity_,
                           .has_prefix = block > 0,
                           .prefix = start.total,
                           .previous = start.total};
    run_tiles(block, progress);
    if (kind_.has_flags() && block == blocks_ - 1) {
      *reinterpret_cast<std::int64_t*>(targets_.back()) = progress.flagged;
    }
  }

  void run_tiles(std::int64_t block, scan_progress& progress) const {
    const std::int64_t first = block * cut_.tiles_per_leaf();
    const std::int64_t end = std::min(first + cut_.tiles_per_leaf(), cut_.groups());
    for (std::int64_t number = first; number < end; ++number) {
      tiles_.run(scan_, number, reinterpret_cast<std::byte*>(&progress));
    }
  }

  const plan::scan& kind_;
  small_vector<std::uint64_t, 4> targets_;
  std::int64_t capacity_;
  const tiling& cut_;
  const tile_runner& tiles_;
  tile_function scan_;
  std::int64_t blocks_;
  std::int64_t round_blocks_;
  block_summary* summaries_;

  growing_total earlier_;
  std::int64_t flagged_ = 0;
  std::int64_t unflagged_ = 0;
};

}  // namespace

step_runner prepare_scan(const job& work) {
  const auto tiled = std::make_shared<tiled_step>(work, define_scan);
  // A partition takes one round: it must count all that is flagged before it can place the rest.
  std::int64_t round_blocks = count_blocks(tiled->cut);
  if (work.planned.get<plan::scan>()->stores != scan_output::partition) {
    round_blocks = std::min(round_blocks, round_blocks_per_thread * runtime::thread_count());
  }
  work.prepared.add_scratch(round_blocks * sizeof(block_summary));
  return [tiled, round_blocks](const runtime::launch_arguments& arguments) {
    tiled->bind(arguments);
    block_scan(*tiled, arguments, round_blocks).run();
  };
}

}  // namespace fusile::cpu
