#include "algorithms/compaction.hpp"

#include <algorithm>
#include <mutex>

#include "algorithms/vector_state.hpp"
#include "ops/deferred_checks.hpp"

namespace fusile::algorithms {
namespace {

using ops::columns;

bool may_fail(const ops::scan_inputs& inputs, const array& flags) {
  const auto reads_checked = [](const ops::traced_function* f) {
    return f != nullptr && (!f->is_pure() || std::ranges::any_of(f->tables, ops::has_open_checks));
  };
  return ops::has_open_checks(flags) || std::ranges::any_of(inputs.state, ops::has_open_checks) ||
         std::ranges::any_of(inputs.payload, ops::has_open_checks) ||
         reads_checked(inputs.combine) || reads_checked(inputs.finish);
}

std::optional<columns> compact_in_place(const char* call, const ops::scan_inputs& inputs,
                                        const array& flags, const output_vectors& outputs) {
  // In the order of their addresses, as a transaction takes them.
  output_vectors ordered = outputs;
  std::ranges::sort(ordered);
  if (std::ranges::adjacent_find(ordered) != ordered.end()) return {};
  small_vector<std::unique_lock<base::checked_mutex>, 2> locks;
  for (detail::vector_storage* vector : ordered) locks.emplace_back(vector->state().lock);

  columns memory;
  for (detail::vector_storage* vector : outputs) {
    detail::vector_state& state = vector->state();
    if (state.on_host || state.size < flags.size()) return {};
    const std::optional<columns> own = state.elements.for_writing().if_exclusive();
    if (!own) return {};
    memory.append(*own);
  }
  return ops::compact_over(call, inputs, flags, memory);
}

}  // namespace

columns compact_for(const char* call, const ops::scan_inputs& inputs, const array& flags,
                    const output_vectors& outputs, std::int64_t capacity) {
  if (outputs.empty() || std::ranges::count(outputs, nullptr) > 0) {
    return ops::compact(call, inputs, flags, 0, capacity);
  }
  if (flags.size() > 1 && !may_fail(inputs, flags)) {
    if (auto placed = compact_in_place(call, inputs, flags, outputs)) return *std::move(placed);
  }
  // A vector may as well hold on to a long buffer, unless it is made of several already.
  std::int64_t reusable_length = INT64_MAX;
  for (detail::vector_storage* vector : outputs) {
    const std::scoped_lock held(vector->state().lock);
    const bool is_divided = vector->state().elements.outline().has_pending_write();
    reusable_length = std::min(reusable_length, is_divided ? 0 : vector->size());
  }
  return ops::compact(call, inputs, flags, reusable_length, capacity);
}

}  // namespace fusile::algorithms
