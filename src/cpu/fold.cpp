#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/job.hpp"
#include "cpu/kernels.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

struct alignas(64) group_states {
  std::array<std::byte, max_tile_state_bytes> bytes;
};

/// A group's states, all holding `identity`.
std::vector<std::byte> repeat_state(const scalars& identity, const tiling& cut) {
  static_assert(std::endian::native == std::endian::little);
  std::vector<std::byte> all(cut.state_vectors() * cut.state_vector_bytes());
  std::size_t filled = 0;
  for (const scalar& member : identity) {
    const std::uint64_t bits = member.bits();
    for (std::int64_t lane = 0; lane < lane_count; ++lane) {
      std::memcpy(&all[filled], &bits, size_of(member.type()));
      filled += size_of(member.type());
    }
  }
  for (; filled < all.size(); filled *= 2) {
    std::memcpy(&all[filled], all.data(), std::min(filled, all.size() - filled));
  }
  return all;
}

class fold_tree final : public grouped_step {
 public:
  explicit fold_tree(const job& work)
      : grouped_step(work, define_fold),
        identities_(repeat_state(planned.first_fold()->identity, cut)) {}

  void bind(const runtime::launch_arguments& arguments) override {
    grouped_step::bind(arguments);
    accumulate_ = code.function<tile_function>(accumulate_name);
    merge_ = code.function<merge_function>(merge_name);
    finish_ = code.function<tile_function>(finish_name);
  }

  void run_groups(std::int64_t first, std::int64_t end) const override {
    runtime::for_each_block(end - first, divide_up(cut.tiles_per_task(), cut.tiles_per_group()),
                            [&](std::int64_t group) { run_group(first + group); });
  }

 private:
  void run_group(std::int64_t group) const {
    group_states totals;
    std::byte* states = totals.bytes.data();
    fold_tiles(group * cut.tiles_per_group(), cut.tiles_per_group(), states);
    fold_lanes(states);
    tiles.finish(finish_, group, states);
  }

  void fold_tiles(std::int64_t first, std::int64_t count, std::byte* states) const {
    if (count > cut.tiles_per_leaf()) {
      fold_halves(first, count, states);
      return;
    }
    std::memcpy(states, identities_.data(), identities_.size());
    for (std::int64_t i = 0; i < count; ++i) tiles.run(accumulate_, first + i, states);
  }

  void fold_halves(std::int64_t first, std::int64_t count, std::byte* states) const {
    const std::int64_t half = divide_up(count, cut.tiles_per_leaf()) / 2 * cut.tiles_per_leaf();
    group_states later;
    const auto fold_earlier = [&] { fold_tiles(first, half, states); };
    const auto fold_later = [&] { fold_tiles(first + half, count - half, later.bytes.data()); };
    if (half >= cut.tiles_per_task()) {
      runtime::run_both(fold_earlier, fold_later);
    } else {
      fold_earlier();
      fold_later();
    }
    const tile rows = tiles.state_rows(states, lane_count);
    merge_(&rows, later.bytes.data(), 0);
  }

  /// Leaves each result's state in the first of its lanes.
  void fold_lanes(std::byte* states) const {
    const std::int64_t results = cut.kept_lanes();
    for (std::int64_t shares = cut.used_lanes() / results; shares > 1;) {
      const std::int64_t remaining = divide_up(shares, 2);
      const tile rows = tiles.state_rows(states, (shares - remaining) * results);
      merge_(&rows, states, remaining * results);
      shares = remaining;
    }
  }

  tile_function accumulate_ = nullptr;
  merge_function merge_ = nullptr;
  tile_function finish_ = nullptr;
  std::vector<std::byte> identities_;
};

}  // namespace

std::shared_ptr<grouped_step> prepare_fold(const job& work) {
  return std::make_shared<fold_tree>(work);
}

}  // namespace fusile::cpu
