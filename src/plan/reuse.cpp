#include "plan/reuse.hpp"

#include <algorithm>
#include <utility>

#include "plan/fuse.hpp"

namespace fusile::plan {
namespace {

bool may_overwrite(const step& work, const target& output, const slot& old) {
  // A back end may report a fault in a traced loop after the writes, when the inputs must be whole.
  if (has_traced_loop(work)) return false;
  if (work.ends_in<sort>()) {
    if (std::cmp_less_equal(old.elements(), max_small_sort)) return false;
    const source& own = work.sources[output.buffer.output];
    return own.buffer == old && std::ranges::count(work.sources, old, &source::buffer) == 1 &&
           std::ranges::count(work.tables, old) == 0;
  }
  const auto* scanning = work.ends_in<scan>();
  const bool scatters = work.ends_in<scatter>() != nullptr;
  const bool keeps_places =
      work.ends_in<stores>() || (scanning && scanning->stores == graph::scan_output::every);
  if (!keeps_places && !scatters) return false;

  const auto reads_elsewhere = [&](const source& input) {
    return input.buffer == old && (scatters || input.at != output.at);
  };
  return size_of(old.type()) == size_of(output.buffer.type()) &&
         old.elements() == output.buffer.elements() && std::ranges::count(work.tables, old) == 0 &&
         std::ranges::none_of(work.sources, reads_elsewhere);
}

slot temporary(const shape& lengths, dtype type) {
  return {std::make_shared<graph::node>(graph::stored{}, lengths, dtypes{type})};
}

/// Sends the results of `work` to a temporary, and returns the step that copies them to `region`.
step detour_through_temporary(step& work, const graph::layout& region) {
  const slot result = work.targets.front().buffer;
  const slot between = temporary(region.lengths, result.type());
  // Arranging kept the order of the region's axes, so row-major means the same for both steps.
  work.targets.front() = {between, access::of(graph::layout::row_major(work.lengths))};
  return copy_step(between, graph::layout::row_major(region.lengths), result, region);
}

/// The parts of an array that lie outside an update's region, if that is a block which covers most
/// of a large array, as a stencil's does. Then a launch for each part is worth the copying saved.
std::vector<graph::layout> margins_of(const graph::node& result) {
  constexpr std::int64_t least_elements = 1 << 21;
  const auto* writing = result.get<graph::update>();
  if (writing == nullptr || result.lengths.elements() < least_elements) return {};
  const graph::layout& region = writing->region;
  graph::layout rest = graph::layout::row_major(result.lengths);
  if (region.rank() != rest.rank() || region.strides != rest.strides ||
      region.lengths.elements() < result.lengths.elements() / 2) {
    return {};
  }

  std::vector<graph::layout> margins;
  for (std::size_t axis = 0; axis < rest.rank(); ++axis) {
    if (region.lengths[axis] == rest.lengths[axis]) continue;
    const auto part = [&](std::int64_t first, std::int64_t end) {
      graph::layout cut = rest;
      cut.offset += first * rest.strides[axis];
      cut.lengths[axis] = end - first;
      return cut;
    };
    const std::int64_t first = (region.offset - rest.offset) / rest.strides[axis];
    const std::int64_t end = first + region.lengths[axis];
    if (first > 0) margins.push_back(part(0, first));
    if (end < rest.lengths[axis]) margins.push_back(part(end, rest.lengths[axis]));
    rest = part(first, end);
  }
  return margins;
}

/// Appends the steps that copy these parts of `base` to a new buffer, and returns that.
slot copy_parts(const slot& base, const shape& lengths, const std::vector<graph::layout>& parts,
                std::vector<step>& steps) {
  std::optional<slot> twin;
  for (const graph::layout& part : parts) {
    steps.push_back(copy_step(base, part, temporary(lengths, base.type()), part));
    target& written = steps.back().targets.front();
    written.reuses = std::exchange(twin, written.buffer);
  }
  return *twin;
}

void append_update(step work, const std::vector<slot>& freed, std::vector<step>& steps) {
  const graph::node& result = *work.targets.front().buffer.node;
  slot base{result.inputs.front().source, result.inputs.front().output};

  const bool is_freed = std::ranges::count(freed, base) > 0;
  if (!is_freed || !may_overwrite(work, work.targets.front(), base)) {
    if (const std::vector<graph::layout> margins = margins_of(result); !margins.empty()) {
      base = copy_parts(base, result.lengths, margins, steps);
    } else if (!is_freed || work.ends_in<scatter>()) {
      base = copy_parts(base, result.lengths, {graph::layout::row_major(result.lengths)}, steps);
    } else {
      step copy = detour_through_temporary(work, result.get<graph::update>()->region);
      steps.push_back(std::exchange(work, std::move(copy)));
    }
  }
  work.targets.front().reuses = base;
  steps.push_back(std::move(work));
}

}  // namespace

lifetimes::lifetimes(const survey& nodes) : nodes_(nodes) {
  holders_.reserve(nodes.size());
  for (const entry& current : nodes) holders_.push_back(current.holders);
}

std::vector<slot> lifetimes::freed_by_storing(std::span<const std::size_t> members) {
  std::vector<slot> freed;
  for (const std::size_t member : members) release_inputs(member, freed);
  // A member that only other members read has no buffer yet.
  std::erase_if(freed, [&](const slot& buffer) {
    return std::ranges::any_of(
        members, [&](std::size_t member) { return *nodes_[member].owner == buffer.node; });
  });
  return freed;
}

void lifetimes::release_inputs(std::size_t number, std::vector<slot>& freed) {
  for (const std::size_t input : nodes_[number].inputs) {
    if (--holders_[input] > 0) continue;
    const entry& released = nodes_[input];
    if (!released.has_buffer()) {
      release_inputs(input, freed);
      continue;
    }
    if (released.node().is_foreign) continue;
    for (std::size_t output = 0; output < released.node().types.size(); ++output) {
      freed.push_back({*released.owner, output});
    }
  }
}

void append_reusing(step work, std::vector<slot> freed, std::vector<step>& steps) {
  if (writes_over_input(*work.targets.front().buffer.node)) {
    append_update(std::move(work), freed, steps);
    return;
  }
  for (target& output : work.targets) {
    const auto old = std::ranges::find_if(
        freed, [&](const slot& buffer) { return may_overwrite(work, output, buffer); });
    if (old == freed.end()) continue;
    output.reuses = *old;
    freed.erase(old);
  }
  steps.push_back(std::move(work));
}

}  // namespace fusile::plan
