#include "plan/neighbours.hpp"

#include <algorithm>
#include <map>

namespace fusile::plan {
namespace {

/// The numbers of some sources.
using source_list = std::vector<std::uint32_t>;

/// A smaller step takes microseconds either way, and should not have a kernel for each way in
/// which its slices happen to lie.
constexpr std::int64_t fewest_elements_for_slices = 1 << 14;

/// The runs among sources that have one buffer and the same strides. Slices at random offsets must
/// not pass for a stencil, so they count only if most of them lie in runs of three or more.
std::vector<source_list> runs_among(const step& planned, source_list alike,
                                    const launch_values& values) {
  const bool are_fixed = std::ranges::all_of(alike, [&](std::uint32_t number) {
    return planned.sources[number].at.fixed_offset.has_value();
  });
  if (!are_fixed && planned.lengths.elements() < fewest_elements_for_slices) return {};

  const auto offset_of = [&](std::uint32_t number) {
    return values.all()[planned.sources[number].at.offset.number];
  };
  std::ranges::stable_sort(alike, {}, offset_of);
  if (std::ranges::adjacent_find(alike, {}, offset_of) != alike.end()) return {};

  std::vector<source_list> runs;
  for (const std::uint32_t number : alike) {
    if (runs.empty() || offset_of(number) != offset_of(runs.back().back()) + 1) runs.emplace_back();
    runs.back().push_back(number);
  }
  std::erase_if(runs, [&](const source_list& run) { return run.size() < (are_fixed ? 2 : 3); });
  std::size_t members = 0;
  for (const source_list& run : runs) members += run.size();
  return 4 * members >= 3 * alike.size() ? runs : std::vector<source_list>();
}

void form_run(step& planned, const source_list& run, launch_values& values) {
  source& leader = planned.sources[run.front()];
  leader.neighbours.run_length = run.size();
  for (std::uint32_t distance = 1; distance < run.size(); ++distance) {
    source& follower = planned.sources[run[distance]];
    follower.neighbours.leader = run.front();
    follower.neighbours.distance = distance;
    values.assume_distance(leader.at.offset, follower.at.offset);
  }
}

}  // namespace

void relate_neighbours(step& planned, launch_values& values) {
  // By the first of each.
  std::map<std::uint32_t, source_list> alike;
  for (std::uint32_t number = 0; number < planned.sources.size(); ++number) {
    source& input = planned.sources[number];
    if (input.from != source::kind::memory) continue;
    const auto moves_alike = [&](const source& other) {
      return other.reads(input.buffer) && other.at.strides == input.at.strides;
    };
    const std::uint32_t first =
        std::ranges::find_if(planned.sources, moves_alike) - planned.sources.begin();
    if (first != number) input.neighbours.same_strides = first;
    alike[first].push_back(number);
  }
  for (const auto& [first, numbers] : alike) {
    for (const source_list& run : runs_among(planned, numbers, values))
      form_run(planned, run, values);
  }
}

}  // namespace fusile::plan
