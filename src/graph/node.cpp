#include "graph/node.hpp"

#include <algorithm>

namespace fusile::graph {
namespace {

std::atomic<std::uint64_t> slices_made = 0;

/// One call adds at most this much to `node::growth`, so that an old input does not pass for a long
/// chain.
constexpr std::uint64_t max_growth_of_call = 32;

/// What an f64 operation in software adds. Kernels that hold hundreds take minutes to compile.
constexpr int in_software = 31;

/// Destructors nest this deep. Below that they leave their inputs to the outermost one.
constexpr int max_nested_destructors = 128;

struct destruction {
  int depth = 0;
  std::vector<std::vector<view>>* postponed = nullptr;
};
thread_local destruction under_way;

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
    : kind(std::move(its_kind)),
      outputs(std::move(its_outputs)),
      inputs(std::move(its_inputs)),
      call(record_call(*this)),
      has_memory(is_stored()) {
  int longest = 0;
  for (const view& input : inputs) {
    const node& read = *input.source;
    if (read.call.is_generator || read.has_memory.load(std::memory_order_relaxed)) continue;
    const auto gap = static_cast<int>(std::min(call.serial - read.call.serial, max_growth_of_call));
    longest = std::max(longest, read.growth.load(std::memory_order_relaxed) + gap);
  }
  growth.store(longest, std::memory_order_relaxed);
}

node::~node() {
  if (inputs.empty()) return;
  destruction& state = under_way;
  if (state.depth >= max_nested_destructors) {
    try {
      state.postponed->push_back(std::move(inputs));
      return;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): then it has to nest.
    }
  }
  std::vector<std::vector<view>> postponed;
  if (state.depth++ == 0) state.postponed = &postponed;
  inputs.clear();
  while (!postponed.empty()) {
    const std::vector<view> next = std::move(postponed.back());
    postponed.pop_back();
  }
  if (--state.depth == 0) state.postponed = nullptr;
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
  if (const auto* operation = get<elementwise>()) {
    return traits(operation->code).cost +
           (emulates_f64 ? in_software * f64_cost(operation->code, outputs.front().type) : 0);
  }
  if (const auto* traced = get<closure>()) return cost_of(traced->body);
  return get<philox_words>() != nullptr ? traits(op::philox).cost / 4 : 0;
}

int node::cost_of(const function& code) const {
  return code.cost() + (emulates_f64 ? in_software * code.f64_cost() : 0);
}

void node::mark_stored() noexcept {
  kind.emplace<stored>();
  inputs = std::vector<view>();
  has_memory.store(true, std::memory_order_release);
}

std::uint64_t node::bytes() const {
  std::uint64_t total = 0;
  for (const output& result : outputs) total += result.lengths.elements() * size_of(result.type);
  return total;
}

}  // namespace fusile::graph
