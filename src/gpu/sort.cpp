#include "gpu/sort.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/dialect.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view keys_text =
#include "embedded/sort_keys.kernel.inc"
    ;

constexpr std::uint64_t signed_flag = 1;
constexpr std::uint64_t float_flag = 2;
constexpr std::uint64_t descending_flag = 4;

}  // namespace

sort_job::sort_job(const job& whole)
    : whole_(whole),
      planned_(whole.planned),
      work_{planned_,          whole.aligned,
            whole.traits,      whole.device,
            whole.kernels,     whole.commands,
            whole.tile_status, std::vector<launch_word>(2 * columns())} {
  std::get<plan::sort>(planned_.kind).descending = false;
  for (plan::source& input : planned_.sources)
    input.type = integer_type(size_of(input.type), false);
}

bool sort_job::is_in_place() const {
  return std::ranges::any_of(planned_.outputs,
                             [](const plan::output& made) { return made.reuses.has_value(); });
}

std::uint64_t sort_job::order() const {
  const dtype key = whole_.planned.sources.front().type;
  return (is_signed_integer(key) ? signed_flag : 0) | (is_float(key) ? float_flag : 0) |
         (kind().descending ? descending_flag : 0);
}

skeleton sort_job::skeleton_for(std::string_view text, std::uint64_t items,
                                std::vector<named_constant> constants,
                                std::function<std::string()> write_functions) const {
  const bool has_bf16_keys = whole_.planned.sources.front().type == bf16;
  constants.insert(constants.end(), {{"ITEMS", items},
                                     {"HALF_INFINITY_BITS", has_bf16_keys ? 0x7f80U : 0x7c00U},
                                     {"KEY_BYTES", bytes_of(0)},
                                     {"WIDE_INDEX", is_wide() ? 1U : 0U},
                                     {"SIGNED", signed_flag},
                                     {"FLOATS", float_flag},
                                     {"DESCENDING", descending_flag}});
  return {text, std::move(constants),
          [write = std::move(write_functions)] { return std::string(keys_text) + write(); }};
}

std::string sort_job::from(std::size_t column) const {
  return fmt::format("params.table{}", planned_.tables.size() + 2 * column);
}

std::string sort_job::to(std::size_t column) const {
  return fmt::format("params.table{}", planned_.tables.size() + 2 * column + 1);
}

std::string sort_job::load(std::size_t column, std::string_view position) const {
  const std::size_t bytes = bytes_of(column);
  return fmt::format("load_u{}({} + {} * {}u)", 8 * bytes, from(column), position, bytes);
}

std::string sort_job::write_column_moves() const {
  dtypes types;
  std::string loads;
  std::string stores;
  for (std::size_t column = 0; column < columns(); ++column) {
    const std::size_t bytes = bytes_of(column);
    types.push_back(integer_type(bytes, false));
    loads += fmt::format("  result.m{} = {};\n", column, load(column, "position"));
    stores += fmt::format("  store_u{}({} + position * {}u, columns.m{});\n", 8 * bytes, to(column),
                          bytes, column);
  }
  return write_tuple("Columns", types) +
         write_body("Key load_key(IN(Params) params, u64 position)",
                    fmt::format("  return Key({});\n", load(0, "position"))) +
         write_maker("Columns", "load_columns(IN(Params) params, u64 position)", loads) +
         write_body("void store_columns(IN(Params) params, u64 position, Columns columns)", stores);
}

void sort_job::begin(std::uint64_t passes) {
  writes_targets_ = passes % 2 == 1;
  for (std::size_t column = 0; column < columns(); ++column) {
    if (passes > 1) spares_.push_back(work_.scratch(count() * bytes_of(column)));
    work_.more_tables[2 * column] = start_of(planned_.sources[column]);
    work_.more_tables[2 * column + 1] =
        writes_targets_ ? start_of(planned_.targets[column]) : spares_.back();
  }
}

void sort_job::turn() {
  if (is_in_place()) work_.commands.note_overwritten_sources();
  writes_targets_ = !writes_targets_;
  for (std::size_t column = 0; column < spares_.size(); ++column) {
    work_.more_tables[2 * column] =
        std::exchange(work_.more_tables[2 * column + 1],
                      writes_targets_ ? start_of(planned_.targets[column]) : spares_[column]);
  }
}

void prepare_sort(const job& work) {
  sort_job sorting(work);
  const bool has_plain_keys = !sorting.kind().compares;
  if (work.planned.lengths.size() == 2) {
    prepare_row_sort(sorting);
  } else if (has_plain_keys && suits_rank_sort(sorting)) {
    prepare_rank_sort(sorting);
  } else if (has_plain_keys && can_radix_sort(sorting)) {
    prepare_radix_sort(sorting);
  } else {
    prepare_merge_sort(sorting);
  }
}

}  // namespace fusile::gpu
