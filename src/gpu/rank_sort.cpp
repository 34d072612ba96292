#include <fmt/format.h>

#include "gpu/sort.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view rank_text =
#include "embedded/rank_sort.kernel.inc"
    ;

constexpr std::uint64_t group_rows = 32;

std::string write_row_functions(const sort_job& sorting) {
  std::string moves;
  for (std::size_t column = 0; column < sorting.columns(); ++column) {
    const std::size_t bytes = sorting.bytes_of(column);
    moves += fmt::format("  store_u{}({} + to * {}u, {});\n", 8 * bytes, sorting.to(column), bytes,
                         sorting.load(column, "from"));
  }
  return fmt::format(
      "\nFUNCTION Key load_key(IN(Params) params, u32 from) {{ return Key({}); }}\n"
      "\nFUNCTION void move_row(IN(Params) params, u32 from, u32 to) {{\n{}}}\n",
      sorting.load(0, "from"), moves);
}

}  // namespace

bool suits_rank_sort(const sort_job& sorting) {
  return !sorting.is_in_place() &&
         sorting.count() <= (sorting.work().traits.has_narrow_warps() ? 512 : plan::max_small_sort);
}

void prepare_rank_sort(sort_job& sorting) {
  sorting.begin(1);
  const std::uint64_t items = sorting.work().traits.has_narrow_warps() ? 1 : 4;
  const skeleton code = sorting.skeleton_for(rank_text, items, {{"GROUP_ROWS", group_rows}},
                                             [&] { return write_row_functions(sorting); });
  program(sorting.work(), code, {{"count", sorting.count()}, {"order", sorting.order()}})
      .launch(
          {divide_up(sorting.count(), group_rows), sorting.count() * sorting.count() / group_rows});
}

}  // namespace fusile::gpu
