#include "plan/row_stages.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "plan/fuse.hpp"

namespace fusile::plan {
namespace {

using space_kind = iteration_space::kind;

/// Groups further apart than this are not tried, so that planning stays linear.
constexpr std::size_t max_distance = 16;

/// At most one workgroup runs each row. So a costly map is joined only if there are enough rows to
/// fill a device.
constexpr int max_cost_with_few_rows = 256;
constexpr std::int64_t many_rows = 1024;

/// The length of the rows, if `space` folds its last axes and no others.
std::optional<std::int64_t> row_length(const iteration_space& space) {
  if (space.does != space_kind::reduce) return {};
  std::int64_t length = 1;
  for (std::size_t axis = 0; axis < space.lengths.size(); ++axis) {
    if (space.folded[axis]) length *= space.lengths[axis];
    if (!space.folded[axis] && space.lengths[axis] > 1 && length > 1) return {};
  }
  return length;
}

/// Whether the sources lie along the rows, each stage reads earlier ones only at its own row, and
/// the step fits one kernel.
bool can_run_by_rows(const step& staged) {
  const auto is_read_by_row = [&](const target& result) {
    const auto reads_elsewhere = [&](const source& input) {
      return input.reads(result.buffer) && input.at != result.at;
    };
    return std::ranges::count(staged.tables, result.buffer) == 0 &&
           std::ranges::none_of(staged.sources, reads_elsewhere);
  };
  return !staged.first_fold()->runs_along_kept &&
         std::ranges::all_of(staged.targets, is_read_by_row) && fits_one_kernel(staged);
}

}  // namespace

std::optional<fused_step> fuse_row_stages(const topological_order& order, launch_values& values,
                                          std::span<group> groups, std::size_t first,
                                          const std::vector<bool>& is_stored) {
  const iteration_space& rows = groups[first].space;
  const std::int64_t length = row_length(rows).value_or(0);
  if (length < 2 || length >= staged_row_limit) return {};

  std::optional<fused_step> joined;
  std::vector<group> stages{groups[first]};
  std::vector<std::size_t> members = groups[first].members;
  const auto is_member = [&](std::size_t number) {
    return std::ranges::count(members, number) > 0;
  };
  const auto is_ready = [&](std::size_t number) { return is_stored[number] || is_member(number); };
  for (group& next : groups.subspan(first + 1, std::min(max_distance, groups.size() - first - 1))) {
    const bool is_map = next.space.does == space_kind::map && next.space.lengths == rows.lengths;
    if (next.members.empty() || (!is_map && next.space != rows)) continue;
    const std::set<std::size_t> read = order.entries_read_by(next.members);
    if (std::ranges::none_of(read, is_member) || !std::ranges::all_of(read, is_ready)) continue;

    stages.push_back(next);
    step tried = fuse(order, values, stages);
    const bool is_profitable = tried.element.cost() <= max_cost_with_few_rows ||
                               rows.lengths.elements() / length >= many_rows;
    // Back ends skip a last stage with no results, so a map that only reports faults runs alone.
    if (!can_run_by_rows(tried) || !is_profitable || (is_map && tried.element.results.empty())) {
      stages.pop_back();
      continue;
    }
    std::ranges::copy(next.members, std::back_inserter(members));
    next.members.clear();
    joined = {members, std::move(tried)};
    if (is_map) break;
  }
  return joined;
}

}  // namespace fusile::plan
