#include "lift/structure.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace fusile::lift {
namespace {

using block_set = std::vector<bool>;

int cost_of(const instruction& line) {
  switch (line.code) {
    case opcode::call: return line.text.starts_with("llvm.f") ? 2 : 20;
    case opcode::load:
    case opcode::store: return 4;
    case opcode::unsigned_divide:
    case opcode::signed_divide:
    case opcode::float_divide:
    case opcode::unsigned_remainder:
    case opcode::signed_remainder:
    case opcode::float_remainder: return 12;
    default: return 1;
  }
}

/// All blocks, and then those of each loop, outer loops first. In reverse post-order, an edge that
/// goes back closes a loop.
std::vector<block_set> find_loops(const structure& flow) {
  const std::size_t count = flow.incoming.size();
  std::vector<block_set> loops{block_set(count, true)};
  for (block_id header = 0; header < count; ++header) {
    std::vector<block_id> waiting;
    for (const auto [from, taken] : flow.incoming[header]) {
      if (from >= header) waiting.push_back(from);
    }
    if (waiting.empty()) continue;
    block_set& body = loops.emplace_back(count);
    body[header] = true;
    while (!waiting.empty()) {
      const block_id next = waiting.back();
      waiting.pop_back();
      if (next < header) refuse("jumps into the middle of a loop");
      if (body[next]) continue;
      body[next] = true;
      for (const auto [from, taken] : flow.incoming[next]) waiting.push_back(from);
    }
  }
  return loops;
}

/// A member runs with an earlier one if all ways to it pass that one, and all ways on from there
/// pass it. Ways that end in a failure do not count, since their results are never used.
void find_equivalents(const program& code, const block_set& body,
                      std::span<const std::size_t> member_of, region& level) {
  const std::size_t end = level.members.size();
  std::vector<std::set<std::size_t>> successors(end);
  for (block_id from = 0; from < code.blocks.size(); ++from) {
    if (!body[from]) continue;
    const std::size_t own = member_of[from];
    if (code.blocks[from].successors.empty() && !code.blocks[from].failure)
      successors[own].insert(end);
    for (const block_id to : code.blocks[from].successors) {
      if (code.blocks[to].failure) continue;
      const std::size_t next = body[to] && to != level.members.front().first ? member_of[to] : end;
      if (next != own) successors[own].insert(next);
    }
  }

  // In a graph without cycles, one sweep each way finds the nearest dominators.
  constexpr std::size_t none = -1;
  std::vector<std::size_t> before(end + 1, none);
  std::vector<std::size_t> after(end + 1, end);
  for (std::size_t from = 0; from < end; ++from) {
    for (const std::size_t to : successors[from]) {
      std::size_t common = from;
      for (std::size_t other = before[to]; other != none && other != common;) {
        std::size_t& later = other > common ? other : common;
        later = before[later];
      }
      before[to] = common;
    }
  }
  for (std::size_t from = end; from-- > 0;) {
    if (successors[from].empty()) continue;
    std::size_t common = *successors[from].begin();
    for (std::size_t other : successors[from]) {
      while (other != common) {
        std::size_t& earlier = other < common ? other : common;
        earlier = after[earlier];
      }
    }
    after[from] = common;
    if (common != end && before[common] == from)
      level.members[common].runs_with = level.members[from].first;
  }
}

region region_of(const program& code, std::span<const block_set> loops, std::size_t number) {
  const block_set& body = loops[number];
  region level;
  constexpr std::size_t none = -1;
  std::vector<std::size_t> member_of(body.size(), none);
  for (block_id next = 0; next < body.size(); ++next) {
    if (!body[next] || member_of[next] != none) continue;
    member_of[next] = level.members.size();
    region::member& added = level.members.emplace_back(region::member{next});
    for (std::size_t inner = number + 1; inner < loops.size() && !added.loop; ++inner) {
      if (!loops[inner][next]) continue;
      added.loop = inner;
      for (block_id other = next; other < body.size(); ++other) {
        if (loops[inner][other]) member_of[other] = member_of[next];
      }
    }
  }
  find_equivalents(code, body, member_of, level);
  return level;
}

}  // namespace

structure::structure(const program& code)
    : incoming(code.blocks.size()),
      exports(code.blocks.size()),
      costs(code.blocks.size()),
      first_edge(code.values.size()) {
  std::map<value_id, block_id> homes;
  std::set<std::pair<value_id, block_id>> uses;
  // A phi reads its operand on the way from one block to the next, and so outside either.
  std::set<value_id> crossing;
  for (block_id own = 0; own < code.blocks.size(); ++own) {
    const block& current = code.blocks[own];
    for (std::size_t i = 0; i < current.successors.size(); ++i) {
      incoming[current.successors[i]].push_back({own, edge_id(own, i)});
      homes[edge_id(own, i)] = own;
      uses.emplace(edge_id(own, i), current.successors[i]);
    }
    if (current.successors.size() == 2) {
      uses.emplace(current.condition, own);
      crossing.insert(current.condition);
    }
    for (const value_id phi : current.phis) {
      homes[phi] = own;
      for (std::size_t i = 0; i < code.values[phi].operands.size(); i += 2) {
        uses.emplace(code.values[phi].operands[i], own);
        crossing.insert(code.values[phi].operands[i]);
      }
    }
    for (const value_id line : current.body) {
      homes[line] = own;
      costs[own] += cost_of(code.values[line]);
      for (const value_id operand : code.values[line].operands) uses.emplace(operand, own);
    }
  }

  const std::vector<block_set> loops = find_loops(*this);
  for (std::size_t number = 0; number < loops.size(); ++number)
    regions.push_back(region_of(code, loops, number));

  const auto add_once = [](std::vector<value_id>& list, value_id added) {
    if (list.empty() || list.back() != added) list.push_back(added);
  };
  for (const auto& [used, user] : uses) {
    const auto home = homes.find(used);
    if (home == homes.end()) continue;
    const bool is_in_body = used < first_edge && code.values[used].code != opcode::phi;
    if (is_in_body && (home->second != user || crossing.contains(used)))
      add_once(exports[home->second], used);
    for (std::size_t number = 1; number < loops.size(); ++number) {
      if (loops[number][home->second] && !loops[number][user])
        add_once(regions[number].exports, used);
    }
  }
}

}  // namespace fusile::lift
