#include "plan/schedule.hpp"

#include "plan/fuse.hpp"
#include "plan/neighbours.hpp"
#include "plan/reuse.hpp"
#include "plan/row_stages.hpp"
#include "plan/storing.hpp"
#include "plan/unrolling.hpp"

namespace fusile::plan {
namespace {

/// Appends one step for a group, or several if one is too large. If a single node is too large, has
/// a part of it stored and returns false: the groups are then out of date.
bool fuse_within_limits(topological_order& order, launch_values& values, const group& whole,
                        std::vector<fused_step>& done) {
  if (step work = fuse(order, values, {&whole, 1}); fits_one_kernel(work)) {
    done.push_back({whole.members, std::move(work)});
    return true;
  }
  if (whole.members.size() == 1) {
    store_half_of(order, whole.members.front());
    return false;
  }
  const auto middle = whole.members.begin() + whole.members.size() / 2;
  return fuse_within_limits(order, values, {whole.space, {whole.members.begin(), middle}}, done) &&
         fuse_within_limits(order, values, {whole.space, {middle, whole.members.end()}}, done);
}

/// Nothing if more has to be stored first.
std::optional<std::vector<fused_step>> try_to_fuse(topological_order& order,
                                                   launch_values& values) {
  std::vector<group> groups = make_groups(order);
  std::vector<bool> is_stored(order.size());
  std::vector<fused_step> done;
  for (std::size_t number = 0; number < groups.size(); ++number) {
    if (groups[number].members.empty()) continue;
    const std::size_t first_new = done.size();
    if (auto staged = fuse_row_stages(order, values, groups, number, is_stored)) {
      done.push_back(std::move(*staged));
    } else if (!fuse_within_limits(order, values, groups[number], done)) {
      return {};
    }
    for (const fused_step& added : std::span(done).subspan(first_new)) {
      for (const std::size_t member : added.members) is_stored[member] = true;
    }
  }
  return done;
}

}  // namespace

schedule make_schedule(topological_order& order) {
  schedule planned{.values = launch_values(order)};
  limit_unrolling(order);
  std::optional<std::vector<fused_step>> fused;
  while (!fused) {
    choose_stored(order);
    planned.values = launch_values(order);
    fused = try_to_fuse(order, planned.values);
  }

  buffer_reuser buffers(order, planned.values);
  for (auto& [members, work] : *fused) {
    const bool takes_whole_buffers =
        work.get<sort>() != nullptr || work.get<library_call>() != nullptr;
    if (!takes_whole_buffers) relate_neighbours(work, planned.values);
    buffers.append(std::move(work), members, planned.steps);
  }
  planned.buffer_count = buffers.buffer_count();
  for (std::uint32_t number = 0; number < order.size(); ++number) {
    for (std::uint32_t output = 0; output < order[number].node->outputs.size(); ++output) {
      planned.owners.push_back({number, output});
    }
    if (!order[number].has_buffer() && !order[number].inputs.empty()) {
      planned.fused.emplace_back(number, order[number].share_computed);
    }
  }
  return planned;
}

}  // namespace fusile::plan
