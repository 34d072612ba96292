#include "gpu/sort.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/device_lost.hpp"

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
      buffers_(whole.buffers),
      work_{planned_,      buffers_,     whole.device, whole.kernels,
            whole.scratch, whole.serial, whole.ledger} {
  std::get<plan::sort>(planned_.ending).descending = false;
  for (plan::source& input : planned_.sources) {
    input.type = integer_type(size_of(input.type), false);
    planned_.tables.insert(planned_.tables.end(), 2, input.buffer);
  }
  buffers_.tables.resize(planned_.tables.size());
}

bool sort_job::is_in_place() const {
  return !std::ranges::equal(buffers_.sources, buffers_.targets, std::not_equal_to());
}

std::uint64_t sort_job::order() const {
  const dtype key = whole_.planned.sources.front().type;
  return (is_signed_integer(key) ? signed_flag : 0) | (is_float(key) ? float_flag : 0) |
         (ending().descending ? descending_flag : 0);
}

skeleton sort_job::skeleton_for(std::string_view text, std::uint64_t items,
                                std::vector<named_word> constants,
                                std::function<std::string()> write_functions) const {
  constants.insert(constants.end(), {{"ITEMS", items},
                                     {"KEY_BYTES", bytes_of(0)},
                                     {"WIDE_INDEX", is_wide() ? 1U : 0U},
                                     {"SIGNED", signed_flag},
                                     {"FLOATS", float_flag},
                                     {"DESCENDING", descending_flag}});
  return {text, std::move(constants),
          [write = std::move(write_functions)] { return std::string(keys_text) + write(); }};
}

std::size_t sort_job::from_table(std::size_t column) const {
  return whole_.planned.tables.size() + 2 * column;
}

std::string sort_job::from(std::size_t column) const {
  return fmt::format("params.table{}", from_table(column));
}

std::string sort_job::to(std::size_t column) const {
  return fmt::format("params.table{}", from_table(column) + 1);
}

std::string sort_job::load(std::size_t column, std::string_view position) const {
  const std::size_t bytes = bytes_of(column);
  return fmt::format("load_u{}({} + {} * {}u)", 8 * bytes, from(column), position, bytes);
}

void sort_job::begin(std::uint64_t passes) {
  for (std::size_t column = 0; column < columns(); ++column) {
    if (passes > 1) spares_.push_back(work_.scratch.take(count() * bytes_of(column)));
    buffers_.tables[from_table(column)] = buffers_.sources[column];
    buffers_.tables[from_table(column) + 1] =
        passes % 2 == 1 ? buffers_.targets[column] : spares_.back()->at().address();
  }
}

void sort_job::turn() {
  has_turned_ = true;
  for (std::size_t column = 0; column < spares_.size(); ++column) {
    const std::uint64_t target = buffers_.targets[column];
    std::uint64_t& written = buffers_.tables[from_table(column) + 1];
    buffers_.tables[from_table(column)] = written;
    written = written == target ? spares_[column]->at().address() : target;
  }
}

void run_sort(const job& work) {
  sort_job sorting(work);
  const bool has_plain_keys = !sorting.ending().compares;
  try {
    if (has_plain_keys && suits_rank_sort(sorting)) {
      run_rank_sort(sorting);
    } else if (has_plain_keys && can_radix_sort(sorting)) {
      run_radix_sort(sorting);
    } else {
      run_merge_sort(sorting);
    }
  } catch (const out_of_memory& problem) {
    if (sorting.has_overwritten_sources()) throw runtime::device_lost(problem.what());
    throw;
  }
}

}  // namespace fusile::gpu
