#include "cpu/sort_rows.hpp"

#include <cstring>

namespace fusile::cpu {

void sort_rows::request_spare_copy(const job& work, bool is_used) {
  const std::int64_t count = is_used ? work.planned.lengths.elements() : 0;
  for (const plan::source& column : work.planned.sources) {
    work.prepared.add_scratch(count * size_of(column.type));
  }
}

sort_rows::sort_rows(const plan::step& planned, const runtime::launch_arguments& arguments)
    : count_(planned.lengths.elements()) {
  auto& [sources, spare, targets] = columns_;
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    widths_.push_back(size_of(planned.sources[i].type));
    sources.push_back(reinterpret_cast<std::byte*>(arguments.address(planned.sources[i].buffer)));
    spare.push_back(elements_at<std::byte>(arguments.scratch[i]));
    targets.push_back(reinterpret_cast<std::byte*>(arguments.address(planned.targets[i].buffer)));
  }
}

void sort_rows::copy(row_range rows, side from, side to) const {
  for (std::size_t i = 0; i < widths_.size(); ++i) {
    if (columns(from)[i] == columns(to)[i]) continue;
    std::memcpy(element(to, i, rows.first), element(from, i, rows.first), rows.size() * widths_[i]);
  }
}

}  // namespace fusile::cpu
