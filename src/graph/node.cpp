#include "graph/node.hpp"

#include <algorithm>
#include <memory_resource>
#include <unordered_set>

namespace fusile::graph {
namespace {

constexpr int buffer_weight = 8;

int own_weight(const node& weighed) {
  if (!weighed.can_fuse()) return buffer_weight;
  // Capped, so that one long traced function does not force its own result to be stored.
  return std::min(1 + weighed.own_cost() / 16, max_pending_weight / 4);
}

}  // namespace

view view::whole(node_ptr source, std::size_t output) {
  const shape lengths = source->lengths_of(output);
  return {std::move(source), output, layout::row_major(lengths)};
}

node::node(recipe how, const shape& its_lengths, dtypes its_types, std::vector<view> its_inputs,
           std::int64_t its_side_length)
    : lengths(its_lengths),
      types(std::move(its_types)),
      side_length(its_side_length),
      work(std::move(how)),
      inputs(std::move(its_inputs)) {
  int bound = own_weight(*this);
  for (const view& input : inputs) bound += input.source->weight_bound;
  weight_bound = bound;
}

bool node::can_fuse() const {
  return get<elementwise>() != nullptr || get<constant>() != nullptr || get<call>() != nullptr ||
         get<counter>() != nullptr || get<philox_words>() != nullptr;
}

void node::store(std::vector<std::shared_ptr<void>> buffers) {
  results = std::move(buffers);
  work = stored{};
  inputs = std::vector<view>();
  weight_bound = buffer_weight;
}

int node::own_cost() const {
  if (const auto* operation = get<elementwise>()) return traits(operation->code).cost;
  if (const auto* traced = get<call>()) return traced->body.cost();
  return get<philox_words>() != nullptr ? traits(op::philox).cost / 4 : 0;
}

int pending_weight(const node& top) {
  int weight = 0;
  std::pmr::monotonic_buffer_resource arena(16384);
  std::pmr::unordered_set<const node*> seen({&top}, max_pending_weight, &arena);
  std::pmr::vector<const node*> waiting({&top}, &arena);
  while (!waiting.empty()) {
    const node& next = *waiting.back();
    waiting.pop_back();
    weight += own_weight(next);
    for (const view& input : next.inputs) {
      if (seen.insert(input.source.get()).second) waiting.push_back(input.source.get());
    }
  }
  return weight;
}

}  // namespace fusile::graph
