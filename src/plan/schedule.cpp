#include "plan/schedule.hpp"

#include <algorithm>

#include "plan/fuse.hpp"
#include "plan/grouping.hpp"
#include "plan/reuse.hpp"
#include "plan/storing.hpp"

namespace fusile::plan {
namespace {

struct fused_group {
  group members;
  step work;
};

/// Appends one step for `members`, or several if one is too large. If a single node is too large,
/// marks a part of it to be stored and returns false: the groups are then out of date.
bool fuse_within_limits(survey& nodes, std::span<const std::size_t> members, route_table& routes,
                        std::vector<fused_group>& done) {
  if (step whole = fuse(nodes, members, routes); fits_one_kernel(whole)) {
    done.push_back({group(members.begin(), members.end()), std::move(whole)});
    return true;
  }
  if (members.size() == 1) {
    store_half_of(nodes, members.front());
    return false;
  }
  const std::size_t half = members.size() / 2;
  return fuse_within_limits(nodes, members.first(half), routes, done) &&
         fuse_within_limits(nodes, members.subspan(half), routes, done);
}

std::vector<fused_group> fuse_all(survey& nodes) {
  route_table routes;
  while (true) {
    choose_stored(nodes, routes);
    std::vector<fused_group> done;
    const auto fits = [&](const group& members) {
      return fuse_within_limits(nodes, members, routes, done);
    };
    if (std::ranges::all_of(group_by_pass(nodes), fits)) return done;
  }
}

}  // namespace

schedule make_schedule(std::span<const graph::node_ptr> roots) {
  survey nodes = survey_graph(roots);
  return make_schedule(nodes);
}

schedule make_schedule(survey& nodes) {
  std::vector<fused_group> groups = fuse_all(nodes);

  schedule planned;
  lifetimes buffers(nodes);
  for (fused_group& next : groups) {
    append_reusing(std::move(next.work), buffers.freed_by_storing(next.members), planned.steps);
  }
  for (const entry& current : nodes) {
    if (!current.has_buffer()) planned.fused.push_back(&current.node());
  }
  return planned;
}

}  // namespace fusile::plan
