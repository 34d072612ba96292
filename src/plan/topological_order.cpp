#include "plan/topological_order.hpp"

#include <algorithm>
#include <utility>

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

  const auto* traced = reader.get<graph::closure>();
  const graph::node& table = *reader.inputs[input].source;
  const std::int64_t elements = table.lengths().elements();
  if (traced == nullptr || !table.can_fuse() || elements < least_elements) return false;
  const std::size_t number = input - traced->body.arguments.size();
  const std::int64_t reads = std::ranges::count_if(traced->body.body, [&](const auto& line) {
    return line.code == graph::op::read && line.immediate == number;
  });
  const std::int64_t turns = traced->body.uses(graph::op::loop_begin) ? turns_of_loop : 1;
  return reads <= max_reads &&
         reader.lengths().elements() <= elements / (least_saving * turns * max_reads);
}

bool may_inline(const graph::node& reader, std::size_t input) {
  const auto* traced = reader.get<graph::closure>();
  return traced != nullptr && traced->inlines_tables && reader.inputs[input].source->can_fuse();
}

/// The elements of each result if it is a short reduction, and otherwise 0.
std::int64_t unrollable_elements(const graph::node& met) {
  if (met.get<graph::reduction>() == nullptr) return 0;
  const std::int64_t results = met.lengths().elements();
  const std::int64_t count = met.inputs.front().lengths().elements() / results;
  return is_short_fold(results, count) ? count : 0;
}

/// Steps find each of these by its place after the node's first.
void append_values(const graph::node& holder, std::vector<std::uint64_t>& values) {
  const auto append = [&](const scalars& numbers) {
    for (const scalar& number : numbers) values.push_back(number.bits());
  };
  holder.visit([&](const graph::constant& fixed) { values.push_back(fixed.value.bits()); },
               [&](const graph::philox_words& words) {
                 values.insert(values.end(), {words.seed, words.stream, words.position});
               },
               [&](const graph::closure& traced) { append(traced.parameters); },
               [&](const graph::reduction& reducing) { append(reducing.fold.parameters); },
               [&](const graph::update& writing) { values.push_back(writing.region.offset); },
               [&](const graph::scan& scanning) {
                 append(scanning.combine.parameters);
                 append(scanning.finish.parameters);
               },
               [&](const graph::sort& sorting) {
                 if (sorting.less) append(sorting.less->parameters);
               },
               [&](const graph::library_call& called) {
                 append(called.epilogue.parameters);
                 append(called.arguments);
               },
               [](graph::stored) {}, [](graph::counter) {}, [](graph::elementwise) {},
               [](graph::scatter) {}, [](graph::status) {});
}

void require_buffer(entry& needed) {
  needed.will_store = !needed.node->is_stored() && needed.node->lengths().elements() > 0;
}

bool is_listed(const topological_order& order, const graph::node& met) {
  return met.place_in_walk < order.size() && order[met.place_in_walk].node == &met;
}

/// Lists a node whose inputs are listed.
void append_entry(topological_order& order, const graph::node_ptr& holder) {
  graph::node& met = *holder;
  met.place_in_walk = order.size();
  entry& added = order.entries.emplace_back(entry{.node = &met, .holder = &holder});
  for (std::size_t input = 0; input < met.inputs.size(); ++input) {
    added.inputs.push_back(met.inputs[input].source->place_in_walk);
    entry& read = order[added.inputs.back()];
    ++read.reads;
    if (met.streams(input)) continue;
    read.is_table = true;
    if (!may_inline(met, input) && !reads_sparsely(met, input)) require_buffer(read);
  }
  added.unrolled_elements = unrollable_elements(met);
  added.will_store = !added.can_fuse() && !met.is_stored();
  added.first_buffer = order.buffer_count;
  order.buffer_count += met.outputs.size();
  added.first_value = value_ref{} + order.node_values.size();
  append_values(met, order.node_values);
}

void visit(topological_order& order, const graph::node_ptr& root) {
  if (is_listed(order, *root)) return;
  // Each node on the way down, with the next of its inputs to look at.
  small_vector<std::pair<const graph::node_ptr*, std::size_t>, 32> path{{&root, 0}};
  while (!path.empty()) {
    const graph::node_ptr& holder = *path.back().first;
    if (const std::size_t next = path.back().second++; next < holder->inputs.size()) {
      const graph::node_ptr& input = holder->inputs[next].source;
      if (!is_listed(order, *input)) path.emplace_back(&input, 0);
    } else {
      append_entry(order, holder);
      path.pop_back();
    }
  }
}

}  // namespace

buffer_ref entry::buffer(std::size_t output) const {
  const graph::output& own = node->outputs[output];
  return {static_cast<std::uint32_t>(first_buffer + output), own.type, own.lengths};
}

entry::history entry::computed() const {
  constexpr float often = 4;
  const float times = node->is_stored() ? 0 : node->times_computed;
  if (times < 1) return times == 0 ? history::never : history::in_part;
  return times < often ? history::in_full : history::often;
}

void topological_order::list(std::span<const graph::node_ptr> roots, std::uint64_t spare_bytes) {
  entries.clear();
  node_values.clear();
  buffer_count = 0;
  for (const bool lists_checks : {false, true}) {
    if (lists_checks) first_check_entry = size();
    for (const graph::node_ptr& root : roots) {
      if ((root->get<graph::status>() != nullptr) != lists_checks) continue;
      visit(*this, root);
      require_buffer(entries[root->place_in_walk]);
    }
  }
  for (entry& current : entries) {
    current.is_held_outside = std::cmp_greater(current.holder->use_count(), current.reads);
    if (current.inputs.empty()) continue;
    // A value that may never be read again gets only a small share of what is spare.
    constexpr std::uint64_t parts_on_trust = 16;
    const bool is_proven = current.computed() >= entry::history::in_full;
    current.has_room = current.node->bytes() <= spare_bytes / (is_proven ? 1 : parts_on_trust);
  }
}

std::set<std::size_t> topological_order::entries_read_by(
    std::span<const std::size_t> members) const {
  std::set<std::size_t> seen(members.begin(), members.end());
  std::set<std::size_t> read;
  for (std::vector<std::size_t> waiting(members.begin(), members.end()); !waiting.empty();) {
    const entry& next = entries[waiting.back()];
    waiting.pop_back();
    for (const std::size_t input : next.inputs) {
      if (!seen.insert(input).second) continue;
      if (entries[input].will_store) {
        read.insert(input);
      } else {
        waiting.push_back(input);
      }
    }
  }
  return read;
}

}  // namespace fusile::plan
