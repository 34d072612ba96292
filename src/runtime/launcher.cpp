#include "runtime/launcher.hpp"

#include "base/fail.hpp"
#include "runtime/log.hpp"
#include "runtime/status_word.hpp"

namespace fusile::runtime {
namespace {

location readable_location(const graph::storage& memory) {
  const auto& held = static_cast<const buffer&>(memory);
  if (held.is_lent) fail("an array that this reads is lent out; end the loan first");
  return held.at();
}

}  // namespace

location readable_location(const graph::output& stored) {
  return readable_location(*stored.memory);
}

void launcher::run(const plan::topological_order& order, cached_schedule& steps) {
  const plan::schedule& planned = steps.planned;
  addresses_.resize(planned.buffer_count);
  unowned_.resize(planned.buffer_count);
  for (const auto& [number, share] : planned.fused) order[number].node->times_computed += share;
  for (std::size_t number = 0; number < planned.steps.size(); ++number) {
    try {
      run_step(order, planned, planned.steps[number], *steps.find_prepared(number));
    } catch (const outdated_preparation&) {
      unowned_.clear();
      steps.prepared[number].clear();
      throw;
    } catch (...) {
      unowned_.clear();
      throw;
    }
  }
}

void launcher::run_step(const plan::topological_order& order, const plan::schedule& planned,
                        const plan::step& work, prepared_step& prepared) {
  if (is_logging(log_level::steps)) log(fmt::format("{}: {}", device_id_, summary(work)));
  const auto is_temporary = [&](const plan::buffer_ref& asked) {
    return asked.number >= planned.owners.size();
  };
  const auto memory_of =
      [&](const plan::buffer_ref& asked) -> const std::shared_ptr<graph::storage>& {
    if (unowned_[asked.number]) return unowned_[asked.number];
    const auto [entry, output] = planned.owners[asked.number];
    return order[entry].node->outputs[output].memory;
  };
  const auto locate = [&](const plan::buffer_ref& asked) {
    const location start = readable_location(*memory_of(asked));
    addresses_[asked.number] = start.address();
    return start;
  };

  for (const auto& [result, reuses, is_status] : work.outputs) {
    std::shared_ptr<graph::storage> memory;
    if (reuses || !is_temporary(result)) memory = memory_of(reuses ? *reuses : result);
    unowned_[result.number] =
        memory ? std::move(memory) : memory_.take(result.elements() * size_of(result.type));
    const location start = locate(result);
    if (is_status) device_.queue().clear(start, sizeof(status_word));
  }
  for (const plan::source& input : work.sources) {
    if (input.from == plan::source::kind::memory) locate(input.buffer);
  }
  for (const plan::buffer_ref& table : work.tables) locate(table);
  small_vector<std::shared_ptr<buffer>, 4> scratch;
  small_vector<location, 4> scratch_places;
  for (const std::uint64_t bytes : prepared.scratch_bytes) {
    scratch_places.push_back(scratch.emplace_back(memory_.take(bytes))->at());
  }

  {
    const profiler::step_scope timed(profile_, order, planned, work);
    ++steps_run_;
    prepared.launch({planned.values.all(), addresses_, scratch_places, memory_});
  }
  // A step may overwrite its inputs, so once it has been launched, recording that must not fail.
  const ticket done = device_.queue().note_work();
  const auto buffer_for = [&](const plan::buffer_ref& asked) -> buffer& {
    return static_cast<buffer&>(*memory_of(asked));
  };
  for (const plan::output& written : work.outputs) buffer_for(written.buffer).ready_at = done;
  if (prepared.has_effects) {
    for (const plan::buffer_ref& table : work.tables) buffer_for(table).ready_at = done;
  }
  for (std::size_t number = 0; number < prepared.mailed.size(); ++number) {
    buffer_for(prepared.mailed[number]).mailing_step = steps_run_;
    buffer_for(prepared.mailed[number]).mail_number = number;
  }
  for (const plan::source& input : work.sources) {
    if (is_temporary(input.buffer)) unowned_[input.buffer.number] = nullptr;
  }
  for (const auto& [result, reuses, is_status] : work.outputs) {
    if (reuses) unowned_[reuses->number] = nullptr;
    if (is_temporary(result)) continue;
    const auto [entry, output] = planned.owners[result.number];
    graph::node& made = *order[entry].node;
    made.outputs[output].memory = std::move(unowned_[result.number]);
    if (output + 1 == made.outputs.size()) made.mark_stored();
  }
}

}  // namespace fusile::runtime
