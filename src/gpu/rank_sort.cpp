#include "gpu/sort.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view rank_text =
#include "embedded/rank_sort.kernel.inc"
    ;

constexpr std::uint64_t group_rows = 32;

}  // namespace

bool suits_rank_sort(const sort_job& sorting) {
  return !sorting.is_in_place() &&
         sorting.count() <= (sorting.work().traits.has_narrow_warps() ? 512 : plan::max_small_sort);
}

void prepare_rank_sort(sort_job& sorting) {
  sorting.begin(1);
  const std::uint64_t items = sorting.work().traits.has_narrow_warps() ? 1 : 4;
  const skeleton code = sorting.skeleton_for(rank_text, items, {{"GROUP_ROWS", group_rows}},
                                             [&] { return sorting.write_column_moves(); });
  program(sorting.work(), code, {{"count", sorting.count()}, {"order", sorting.order()}})
      .launch(
          {divide_up(sorting.count(), group_rows), sorting.count() * sorting.count() / group_rows});
}

}  // namespace fusile::gpu
