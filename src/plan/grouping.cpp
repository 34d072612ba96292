#include "plan/grouping.hpp"

#include <algorithm>
#include <map>

namespace fusile::plan {
namespace {

using kind = iteration_space::kind;

/// More outputs than this save no launch worth having, and cost registers.
constexpr std::size_t max_group_size = 24;

/// The first round of steps in which a node's value can be had.
struct rounds {
  /// By a map of its shape, at the same coordinates: that may be the step which stores it.
  int aligned = 0;
  int anywhere = 0;
};

bool is_aligned(const graph::node& reader, std::size_t input) {
  const graph::view& edge = reader.inputs[input];
  return reader.streams(input) && edge.lengths() == edge.source->lengths() && edge.is_identity();
}

/// Whether two unrolled reductions take the same elements together, as those of a softmax do.
bool have_same_rows(const entry& a, const entry& b) {
  return a.is_unrolled() && b.is_unrolled() &&
         a.node->inputs.front().lengths() == b.node->inputs.front().lengths() &&
         a.node->get<graph::reduction>()->axes == b.node->get<graph::reduction>()->axes;
}

/// A stored, unrolled reduction can share the step of others over the same rows.
int round_of_unrolled(const topological_order& order, std::size_t number,
                      const std::vector<rounds>& earliest) {
  int round = 0;
  for (const std::size_t read : order.entries_read_by({&number, 1})) {
    const bool shares = !order[read].is_table && have_same_rows(order[number], order[read]);
    round = std::max(round, shares ? earliest[read].aligned : earliest[read].anywhere);
  }
  return round;
}

rounds rounds_of_inputs(const entry& reader, const std::vector<rounds>& earliest) {
  rounds needed;
  for (std::size_t input = 0; input < reader.inputs.size(); ++input) {
    const rounds& part = earliest[reader.inputs[input]];
    if (part.anywhere == 0) continue;
    const bool aligned = !reader.is_unrolled() && is_aligned(*reader.node, input);
    needed.aligned = std::max(needed.aligned, aligned ? part.aligned : part.anywhere);
    needed.anywhere = std::max(needed.anywhere, part.anywhere);
  }
  return needed;
}

/// The groups of each round.
class group_table {
 public:
  void add(std::size_t member, const iteration_space& space, int round) {
    const bool may_share = space.does == kind::map || space.does == kind::reduce;
    if (!may_share || !join(rounds_[round], member, space)) {
      rounds_[round].push_back({space, {member}});
    }
  }

  /// Nothing waits for a status word, so it may join a group of any later round.
  void add_status(std::size_t member, const iteration_space& space, int round) {
    for (auto later = rounds_.lower_bound(round); later != rounds_.end(); ++later) {
      if (join(later->second, member, space)) return;
    }
    add(member, {kind::map, space.lengths}, round);
  }

  std::vector<group> in_order() {
    std::vector<group> all;
    for (auto& [round, groups] : rounds_) std::ranges::move(groups, std::back_inserter(all));
    return all;
  }

 private:
  static bool join(std::vector<group>& groups, std::size_t member, const iteration_space& space) {
    const auto open = std::ranges::find_if(groups, [&](const group& other) {
      return other.members.size() < max_group_size && other.space == space;
    });
    if (open != groups.end()) open->members.push_back(member);
    return open != groups.end();
  }

  std::map<int, std::vector<group>> rounds_;
};

}  // namespace

std::vector<group> make_groups(const topological_order& order) {
  std::vector<rounds> earliest(order.size());
  group_table groups;
  std::vector<std::size_t> status_words;
  for (std::size_t number = 0; number < order.size(); ++number) {
    earliest[number] = rounds_of_inputs(order[number], earliest);
    if (!order[number].will_store) continue;
    if (order[number].node->get<graph::status>() != nullptr) {
      status_words.push_back(number);
      continue;
    }
    const iteration_space space = space_of(order, number);
    const bool is_map = space.does == kind::map;
    int round = is_map ? earliest[number].aligned : earliest[number].anywhere;
    if (order[number].is_unrolled()) round = round_of_unrolled(order, number, earliest);
    earliest[number] = {is_map ? round : round + 1, round + 1};
    groups.add(number, space, round);
  }
  for (const std::size_t number : status_words) {
    groups.add_status(number, space_of(order, number), earliest[number].anywhere);
  }
  return groups.in_order();
}

}  // namespace fusile::plan
