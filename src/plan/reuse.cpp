#include "plan/reuse.hpp"

#include <algorithm>

#include "plan/fuse.hpp"

namespace fusile::plan {
namespace {

/// Whether the step writes this target at the coordinates of the element that it is made of.
bool keeps_places(const step& work, std::size_t target_number) {
  if (const auto* staged = work.get<row_stages>()) return target_number >= staged->row_results();
  const auto* scanning = work.get<scan>();
  return work.get<map>() != nullptr ||
         (scanning != nullptr && scanning->stores == graph::scan_output::every);
}

}  // namespace

buffer_reuser::buffer_reuser(const topological_order& order, launch_values& values)
    : order_(order), values_(values), buffer_count_(order.buffer_count) {
  holders_.reserve(order.size());
  for (const entry& current : order.entries) {
    holders_.push_back(current.reads + (current.is_held_outside ? 1 : 0));
  }
}

void buffer_reuser::append(step work, std::span<const std::size_t> members,
                           std::vector<step>& steps) {
  std::vector<buffer_ref> freed = freed_by_storing(members);
  if (const entry& first = order_[members.front()]; first.node->writes_over_input()) {
    const buffer_ref base = order_[first.inputs.front()].buffer(first.node->inputs.front().output);
    append_update(std::move(work), first, std::ranges::count(freed, base) > 0, steps);
    return;
  }
  for (output& result : work.outputs) {
    if (result.is_status) continue;
    const auto old = std::ranges::find_if(freed, [&](const buffer_ref& buffer) {
      return may_overwrite(work, result.buffer, buffer);
    });
    if (old == freed.end()) continue;
    result.reuses = *old;
    freed.erase(old);
  }
  steps.push_back(std::move(work));
}

/// The buffers that nothing holds once the next step has stored `members`.
std::vector<buffer_ref> buffer_reuser::freed_by_storing(std::span<const std::size_t> members) {
  std::vector<buffer_ref> freed;
  for (const std::size_t member : members) release_inputs(member, members, freed);
  return freed;
}

void buffer_reuser::release_inputs(std::size_t number, std::span<const std::size_t> members,
                                   std::vector<buffer_ref>& freed) {
  for (const std::size_t input : order_[number].inputs) {
    // A member that only other members read has no memory yet.
    if (--holders_[input] > 0 || std::ranges::count(members, input) > 0) continue;
    const entry& released = order_[input];
    if (!released.has_buffer()) {
      release_inputs(input, members, freed);
      continue;
    }
    for (std::size_t output = 0; output < released.node->outputs.size(); ++output) {
      const auto& memory = released.node->outputs[output].memory;
      if (!memory || !memory->is_foreign) freed.push_back(released.buffer(output));
    }
  }
}

bool buffer_reuser::may_overwrite(const step& work, const buffer_ref& result,
                                  const buffer_ref& old) {
  if (order_.may_fail_after_writing && has_traced_loop(work)) return false;
  if (size_of(old.type) != size_of(result.type) || old.elements() != result.elements() ||
      std::ranges::count(work.tables, old) > 0) {
    return false;
  }

  const std::size_t number =
      std::ranges::find(work.targets, result, &target::buffer) - work.targets.begin();
  const auto reads =
      std::ranges::count_if(work.sources, [&](const source& input) { return input.reads(old); });
  if (work.get<sort>() != nullptr) {
    return std::cmp_greater(old.elements(), max_small_sort) && work.sources[number].reads(old) &&
           reads == 1;
  }
  const bool scatters = work.get<scatter>() != nullptr || number == work.targets.size();
  if (scatters) return reads == 0;

  const access& written = work.targets[number].at;
  return keeps_places(work, number) && std::ranges::all_of(work.sources, [&](const source& input) {
           return !input.reads(old) || (input.at.strides == written.strides &&
                                        values_.assume_equal(input.at.offset, written.offset));
         });
}

void buffer_reuser::append_update(step work, const entry& member, bool is_base_freed,
                                  std::vector<step>& steps) {
  const buffer_ref result = member.buffer(0);
  buffer_ref base = order_[member.inputs.front()].buffer(member.node->inputs.front().output);
  if (!is_base_freed || !may_overwrite(work, result, base)) {
    if (const std::vector<graph::layout> margins = margins_of(member); !margins.empty()) {
      base = copy_parts(base, margins, steps);
    } else if (!is_base_freed || member.node->get<graph::scatter>() != nullptr) {
      base = copy_parts(base, {graph::layout::row_major(result.lengths)}, steps);
    } else {
      // The step reads what it would overwrite, so its results go through a temporary.
      const buffer_ref between = temporary(result.type, work.lengths);
      const access packed = values_.fixed(graph::layout::row_major(work.lengths));
      step copy = copy_step(work.lengths, between, packed, result, work.targets.front().at);
      work.targets.front() = {between, packed};
      work.outputs.front() = {between};
      steps.push_back(std::exchange(work, std::move(copy)));
    }
  }
  work.outputs.front().reuses = base;
  steps.push_back(std::move(work));
}

/// The parts of an array that lie outside an update's region, if that is a block which covers most
/// of a large array, as a stencil's does. Then a launch for each part is worth the copying saved.
std::vector<graph::layout> buffer_reuser::margins_of(const entry& member) {
  constexpr std::int64_t least_elements = 1 << 21;
  const auto* writing = member.node->get<graph::update>();
  const shape& lengths = member.node->lengths();
  if (writing == nullptr || lengths.elements() < least_elements) return {};
  const graph::layout& region = writing->region;
  graph::layout rest = graph::layout::row_major(lengths);
  if (region.strides != rest.strides || region.lengths.elements() < lengths.elements() / 2)
    return {};

  // The margins' sizes follow from the region's offset.
  values_.assume_equal(member.first_value, values_.constant(region.offset));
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

/// Appends the steps that copy these parts of `base` to a temporary, and returns that.
buffer_ref buffer_reuser::copy_parts(const buffer_ref& base,
                                     const std::vector<graph::layout>& parts,
                                     std::vector<step>& steps) {
  std::optional<buffer_ref> twin;
  for (const graph::layout& part : parts) {
    const access at = values_.fixed(part);
    steps.push_back(copy_step(part.lengths, base, at, temporary(base.type, base.lengths), at));
    output& written = steps.back().outputs.front();
    written.reuses = std::exchange(twin, written.buffer);
  }
  return *twin;
}

}  // namespace fusile::plan
