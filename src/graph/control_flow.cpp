#include "graph/control_flow.hpp"

#include <algorithm>

namespace fusile::graph {
namespace {

using position_list = small_vector<std::uint32_t, 16>;

void add_dependencies(const function& code, std::uint32_t first, std::uint32_t end,
                      dependency_lists& needs) {
  for (std::uint32_t position = first; position < end;) {
    if (!has_flag(code.body[position].code, op_flags::control_flow)) {
      ++position;
      continue;
    }
    const region parts = region_at(code, position);
    for (; position < parts.after; ++position) needs[position].push_back(parts.begin);
    needs[parts.begin].append(std::array{parts.middle, parts.end});
    for (std::uint32_t variable = parts.first; variable < parts.begin; ++variable) {
      needs[variable].push_back(parts.next_of(variable));
    }
    add_dependencies(code, parts.begin + 1, parts.middle, needs);
    add_dependencies(code, parts.middle + 1, parts.next_of(parts.first), needs);
  }
}

/// 1 for each instruction that is needed, and 0 for the others.
position_list live_instructions(const function& code) {
  position_list is_live(code.body.size());
  for (const std::uint32_t result : code.results) is_live[result] = 1;
  // Without control flow one sweep backwards is enough, which matters as every trace ends here.
  bool is_straight = true;
  for (std::size_t position = code.body.size(); position-- > 0;) {
    const instruction& line = code.body[position];
    is_straight = is_straight && !has_flag(line.code, op_flags::control_flow);
    if (has_flag(line.code, op_flags::has_effect)) is_live[position] = 1;
    if (is_live[position] == 0) continue;
    for (const std::uint32_t operand : line.used_operands()) is_live[operand] = 1;
  }
  if (is_straight) return is_live;

  std::vector<std::uint32_t> known;
  for (std::uint32_t position = 0; position < code.body.size(); ++position) {
    if (is_live[position] != 0) known.push_back(position);
  }
  const std::vector<bool> reached = reachable(dependencies_of(code), std::move(known));
  return {reached.begin(), reached.end()};
}

}  // namespace

region region_at(const function& code, std::uint32_t first) {
  region parts{first, first, 0, 0, 0};
  while (code.body[parts.begin].code == op::variable) ++parts.begin;
  parts.end = parts.begin;
  for (int depth = 1; depth > 0;) {
    const op met = code.body[++parts.end].code;
    if ((met == op::loop_while || met == op::if_else) && depth == 1) parts.middle = parts.end;
    if (met == op::loop_begin || met == op::if_begin) ++depth;
    if (met == op::loop_end || met == op::if_end) --depth;
  }
  parts.after = parts.end + 1;
  while (parts.after < code.body.size() && code.body[parts.after].code == op::phi) ++parts.after;
  return parts;
}

dependency_lists dependencies_of(const function& code) {
  dependency_lists needs(code.body.size());
  for (std::size_t position = 0; position < code.body.size(); ++position) {
    needs[position].append(code.body[position].used_operands());
  }
  add_dependencies(code, 0, code.body.size(), needs);
  return needs;
}

std::vector<bool> reachable(const dependency_lists& edges, std::vector<std::uint32_t> starts) {
  std::vector<bool> is_reached(edges.size());
  while (!starts.empty()) {
    const std::uint32_t position = starts.back();
    starts.pop_back();
    if (is_reached[position]) continue;
    is_reached[position] = true;
    starts.insert(starts.end(), edges[position].begin(), edges[position].end());
  }
  return is_reached;
}

void remove_dead_code(function& code) {
  // Each live instruction's 1 gives way to its new position.
  position_list moved_to = live_instructions(code);
  if (std::ranges::find(moved_to, 0U) == moved_to.end()) return;
  std::uint32_t kept = 0;
  for (std::size_t position = 0; position < code.body.size(); ++position) {
    if (moved_to[position] == 0) continue;
    instruction line = code.body[position];
    for (int i = 0; i < traits(line.code).arity; ++i) line.operands[i] = moved_to[line.operands[i]];
    code.body[kept] = line;
    moved_to[position] = kept++;
  }
  code.body.resize(kept);
  for (std::uint32_t& result : code.results) result = moved_to[result];
}

}  // namespace fusile::graph
