#include "graph/node.hpp"

#include <algorithm>

namespace fusile::graph {
namespace {

constexpr int buffer_weight = 8;

std::atomic<std::uint64_t> slices_made = 0;

int own_weight(const node& weighed) {
  if (!weighed.can_fuse()) return buffer_weight;
  // Capped, so that one long traced function does not force its own result to be stored.
  return std::min(1 + weighed.own_cost() / 16, max_pending_weight / 4);
}

}  // namespace

view view::whole(node_ptr source, std::size_t output) {
  layout all = layout::row_major(source->outputs[output].lengths);
  return {std::move(source), output, std::move(all)};
}

view view::through(layout other) const {
  const std::uint64_t id = other.covers(source_elements()) ? 0 : ++slices_made;
  return {source, output, std::move(other), id};
}

output_list outputs_like(const shape& lengths, std::span<const dtype> types) {
  output_list outputs;
  outputs.reserve(types.size());
  for (const dtype type : types) outputs.push_back({lengths, type});
  return outputs;
}

node::node(node_kind its_kind, output_list its_outputs, std::vector<view> its_inputs)
    : kind(std::move(its_kind)), outputs(std::move(its_outputs)), inputs(std::move(its_inputs)) {
  int bound = own_weight(*this);
  for (const view& input : inputs)
    bound += input.source->weight_bound.load(std::memory_order_relaxed);
  weight_bound.store(bound, std::memory_order_relaxed);
}

bool node::can_fuse() const {
  return get<elementwise>() != nullptr || get<constant>() != nullptr || get<closure>() != nullptr ||
         get<counter>() != nullptr || get<philox_words>() != nullptr;
}

bool node::streams(std::size_t input) const {
  if (const auto* traced = get<closure>()) return input < traced->body.arguments.size();
  if (const auto* scanning = get<scan>()) return input < scanning->streamed_inputs();
  return writes_over_input() ? input > 0 : get<sort>() == nullptr && get<library_call>() == nullptr;
}

int node::own_cost() const {
  if (const auto* operation = get<elementwise>()) return traits(operation->code).cost;
  if (const auto* traced = get<closure>()) return traced->body.cost();
  return get<philox_words>() != nullptr ? traits(op::philox).cost / 4 : 0;
}

void node::mark_stored() noexcept {
  kind.emplace<stored>();
  inputs = std::vector<view>();
  weight_bound.store(buffer_weight, std::memory_order_relaxed);
}

int pending_weight(node& top) {
  int weight = 0;
  small_vector<const node*, max_pending_weight> seen{&top};
  for (std::size_t next = 0; next < seen.size(); ++next) {
    weight += own_weight(*seen[next]);
    for (const view& input : seen[next]->inputs) {
      node& read = *input.source;
      if (read.place_in_walk < seen.size() && seen[read.place_in_walk] == &read) continue;
      read.place_in_walk = seen.size();
      seen.push_back(&read);
    }
  }
  return weight;
}

}  // namespace fusile::graph
