#include "plan/cache.hpp"

#include <cstring>
#include <unordered_map>
#include <utility>

namespace fusile::plan {
namespace {

/// The cache starts afresh past this weight: some megabytes, or about 400 small graphs.
constexpr std::size_t max_weight = 1 << 17;
constexpr std::size_t weight_beside_words = 256;

template <class Visit>
void for_each_slot(step& planned, const Visit& visit) {
  for (source& input : planned.sources) visit(input.buffer);
  for (slot& table : planned.tables) visit(table);
  for (target& output : planned.targets) {
    visit(output.buffer);
    if (output.reuses) visit(*output.reuses);
  }
}

}  // namespace

bool schedule_cache::by_bytes::operator()(std::span<const std::uint64_t> a,
                                          std::span<const std::uint64_t> b) const {
  if (a.size() != b.size()) return a.size() < b.size();
  return std::memcmp(a.data(), b.data(), a.size_bytes()) < 0;
}

schedule schedule_cache::schedule_for(std::span<const graph::node_ptr> roots) {
  survey nodes = survey_graph(roots);
  if (!latest_.read(nodes)) return make_schedule(nodes);
  if (const auto found = known_.find(latest_.words); found != known_.end()) {
    return recall(found->second, nodes);
  }
  schedule planned = make_schedule(nodes);
  remember(planned, nodes);
  return planned;
}

void schedule_cache::remember(const schedule& planned, const survey& nodes) {
  std::unordered_map<const scalar*, std::size_t> numbers;
  for (std::size_t i = 0; i < latest_.scalars.size(); ++i) numbers.emplace(latest_.scalars[i], i);

  pattern made{planned.steps};
  bool has_temporaries = false;
  for (step& next : made.steps) {
    for_each_slot(next, [&](slot& held) {
      made.slot_entries.push_back(held.node ? find_entry(nodes, *held.node) : std::nullopt);
      has_temporaries = has_temporaries || (held.node && !made.slot_entries.back());
      held.node = nullptr;
    });
    for (const scalar* origin : std::exchange(next.scalar_origins, {})) {
      made.scalar_numbers.push_back(origin ? std::optional(numbers.at(origin)) : std::nullopt);
    }
  }
  if (has_temporaries) return;
  for (const graph::node* fused : planned.fused) made.fused_entries.push_back(fused->entry_number);

  if (weight_ > max_weight) {
    known_.clear();
    weight_ = 0;
  }
  known_.emplace(latest_.words, std::move(made));
  weight_ += latest_.words.size() + weight_beside_words;
}

schedule schedule_cache::recall(const pattern& known, const survey& nodes) const {
  schedule planned{known.steps};
  auto slot_entry = known.slot_entries.begin();
  auto scalar_number = known.scalar_numbers.begin();
  for (step& next : planned.steps) {
    for_each_slot(next, [&](slot& held) {
      if (const auto entry = *slot_entry++) held.node = *nodes[*entry].owner;
    });
    for (scalar& passed : next.scalars) {
      if (const auto number = *scalar_number++) passed = *latest_.scalars[*number];
    }
  }
  planned.fused.reserve(known.fused_entries.size());
  for (const std::size_t entry : known.fused_entries) planned.fused.push_back(&nodes[entry].node());
  return planned;
}

}  // namespace fusile::plan
