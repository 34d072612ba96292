#include "plan/survey.hpp"

#include <algorithm>

namespace fusile::plan {
namespace {

/// Whether `reader` takes so few elements of a large pending table that it should compute just
/// those.
bool reads_sparsely(const graph::node& reader, std::size_t input) {
  // Each read is another copy of the table's code. A loop is taken to be a bisection.
  constexpr std::int64_t max_reads = 4;
  constexpr std::int64_t turns_of_loop = 64;
  constexpr std::int64_t least_elements = 1 << 16;
  constexpr std::int64_t least_saving = 8;

  const auto* traced = reader.get<graph::call>();
  const graph::node& table = *reader.inputs[input].source;
  if (traced == nullptr || !table.can_fuse() || table.lengths.elements() < least_elements) {
    return false;
  }
  const std::size_t number = input - traced->body.arguments.size();
  const std::int64_t reads = std::ranges::count_if(traced->body.body, [&](const auto& line) {
    return line.code == graph::op::read && line.immediate == number;
  });
  const std::int64_t turns = traced->body.uses(graph::op::loop_begin) ? turns_of_loop : 1;
  return reads <= max_reads &&
         reader.lengths.elements() <= table.lengths.elements() / (least_saving * turns * max_reads);
}

class surveyor {
 public:
  surveyor() { entries_.reserve(16); }

  std::size_t visit(const graph::node_ptr& owner) {
    if (const auto seen = find_entry(entries_, *owner)) return *seen;

    entry found{.owner = &owner, .holders = owner.use_count()};
    found.inputs.reserve(owner->inputs.size());
    for (std::size_t input = 0; input < owner->inputs.size(); ++input) {
      found.inputs.push_back(visit(owner->inputs[input].source));
      if (!is_streamed(*owner, input) && !reads_sparsely(*owner, input)) {
        require_buffer(found.inputs.back());
      }
    }
    found.will_store = !owner->can_fuse() && !owner->is_stored();
    entries_.push_back(std::move(found));
    return owner->entry_number = entries_.size() - 1;
  }

  void require_buffer(std::size_t number) {
    const graph::node& needed = entries_[number].node();
    entries_[number].will_store = !needed.is_stored() && needed.lengths.elements() > 0;
  }

  survey finish() { return std::move(entries_); }

 private:
  survey entries_;
};

}  // namespace

survey survey_graph(std::span<const graph::node_ptr> roots) {
  surveyor walk;
  for (const graph::node_ptr& root : roots) walk.require_buffer(walk.visit(root));
  return walk.finish();
}

std::optional<std::size_t> find_entry(const survey& nodes, const graph::node& wanted) {
  const std::size_t number = wanted.entry_number;
  if (number < nodes.size() && &nodes[number].node() == &wanted) return number;
  return {};
}

bool is_streamed(const graph::node& reader, std::size_t input) {
  if (const auto* traced = reader.get<graph::call>()) return input < traced->body.arguments.size();
  if (const auto* scanning = reader.get<graph::scan>()) return input < scanning->streamed_inputs();
  return writes_over_input(reader) ? input > 0 : !takes_whole_buffers(reader);
}

bool writes_over_input(const graph::node& made) {
  return made.get<graph::update>() != nullptr || made.get<graph::scatter>() != nullptr;
}

bool takes_whole_buffers(const graph::node& made) {
  return made.get<graph::sort>() != nullptr || made.get<graph::product>() != nullptr ||
         made.get<graph::mtgp32_draw>() != nullptr;
}

bool is_generator(const graph::node& made) { return !made.is_stored() && made.inputs.empty(); }

}  // namespace fusile::plan
