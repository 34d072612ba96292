#include "runtime/schedule_cache.hpp"

#include <algorithm>

#include "plan/signature.hpp"
#include "runtime/counters.hpp"

namespace fusile::runtime {
namespace {

/// Some megabytes, or about 400 small graphs.
constexpr std::size_t max_weight = 1 << 17;
constexpr std::size_t weight_beside_signature = 256;

/// Each is tried in turn.
constexpr std::ptrdiff_t max_per_signature = 4;

}  // namespace

prepared_step* cached_schedule::find_prepared(std::size_t number) const {
  const auto wanted = plan::alignment::of(planned.steps[number], planned.values.all());
  for (const auto& [aligned, step] : prepared[number]) {
    if (aligned == wanted) return step.get();
  }
  return nullptr;
}

std::shared_ptr<cached_schedule> schedule_cache::schedule_for(plan::topological_order& order,
                                                              bool may_plan) {
  plan::write_signature(order, signature_);
  const structure_key key = key_of(signature_);
  const auto [first, end] = known_.equal_range(key);
  for (auto next = first; next != end; ++next) {
    if (!next->second->planned.values.rebind(order)) continue;
    next->second->last_use = ++uses_;
    return next->second;
  }

  if (!may_plan) return nullptr;
  auto made = std::make_shared<cached_schedule>(plan::make_schedule(order));
  count_plan();
  made->last_use = ++uses_;
  made->weight = signature_.size() + weight_beside_signature;
  if (std::distance(first, end) == max_per_signature) {
    const auto oldest = std::ranges::min_element(
        first, end, {}, [](const auto& kept) { return kept.second->last_use; });
    return oldest->second = made;
  }
  if (weight_ > max_weight) drop_older_half();
  known_.emplace(key, made);
  weight_ += made->weight;
  return made;
}

void schedule_cache::drop_older_half() {
  std::vector<std::uint64_t> uses;
  uses.reserve(known_.size());
  for (const auto& [key, kept] : known_) uses.push_back(kept->last_use);
  if (uses.empty()) return;
  const auto middle = uses.begin() + (uses.size() - 1) / 2;
  std::ranges::nth_element(uses, middle);
  std::erase_if(known_, [&](const auto& kept) { return kept.second->last_use <= *middle; });
  weight_ = 0;
  for (const auto& [key, kept] : known_) weight_ += kept->weight;
}

}  // namespace fusile::runtime
