#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "gpu/sort.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view row_sort_text =
#include "embedded/row_sort.kernel.inc"
    ;

/// More items for each thread mean fewer rounds through shared memory. Only bare, narrow keys have
/// the registers for them, and a row is padded to at least that many.
std::uint64_t wanted_items(const sort_job& sorting, std::uint64_t length) {
  const bool takes_more = sorting.columns() == 1 && sorting.bytes_of(0) <= 4 && length > 8 &&
                          !sorting.work().traits.has_narrow_warps();
  return takes_more ? 16 : 8;
}

}  // namespace

void prepare_row_sort(sort_job& sorting) {
  const plan::step& planned = sorting.work().planned;
  const std::uint64_t rows = planned.lengths[0];
  const std::uint64_t length = planned.lengths[1];
  const std::uint64_t fitting = std::bit_floor(
      sorting.work().traits.shared_bytes / plan::sorted_row_bytes(planned.sources.front().type));
  const std::uint64_t items =
      std::max(std::bit_ceil(length),
               std::min(wanted_items(sorting, length) * group_size, fitting)) /
      group_size;
  const std::uint64_t slots = std::bit_ceil(std::max(length, items));

  sorting.begin(1);
  const skeleton code =
      sorting.skeleton_for(row_sort_text, items,
                           {constant("ITEM_BITS", std::countr_zero(items)),
                            constant("KEYS_ONLY", sorting.columns() == 1)},
                           [&] {
                             return fmt::format("#define KeyBits u{}\n{}", 8 * sorting.bytes_of(0),
                                                sorting.write_column_moves());
                           });
  program(sorting.work(), code,
          {{"count", sorting.count()},
           {"order", sorting.order()},
           {"rows", rows},
           {"row_length", length},
           {"row_bits", word(std::countr_zero(slots))}})
      .launch({divide_up(rows, items * group_size / slots), rows * slots * std::bit_width(slots)});
}

}  // namespace fusile::gpu
