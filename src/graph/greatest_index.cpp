#include "graph/greatest_index.hpp"

#include <vector>

#include "graph/arithmetic.hpp"

namespace fusile::graph {
namespace {

using positions = std::span<const std::uint32_t>;

positions operands_of(const instruction& line) {
  return positions(line.operands).first(traits(line.code).arity);
}

/// The positions of a loop's parts. Its variables lie from `first` up to `begin`, and their
/// `loop_next`s, in the same order, just before `end`.
struct loop {
  std::uint32_t first;
  std::uint32_t begin;
  std::uint32_t test;
  std::uint32_t end;

  std::uint32_t next_of(std::uint32_t variable) const { return end - (begin - variable); }
};

/// The loop of the variable at a position.
loop loop_of(const function& code, std::uint32_t variable) {
  loop found{variable, variable, 0, 0};
  while (found.first > 0 && code.body[found.first - 1].code == op::variable) --found.first;
  while (code.body[found.begin].code == op::variable) ++found.begin;
  found.end = found.begin;
  for (int depth = 1; depth > 0;) {
    const op met = code.body[++found.end].code;
    if (met == op::loop_while && depth == 1) found.test = found.end;
    if (met == op::loop_begin) ++depth;
    if (met == op::loop_end) --depth;
  }
  return found;
}

/// For each instruction, those that it needs. A variable needs its loop and its own next value.
std::vector<std::vector<std::uint32_t>> needs_of(const function& code) {
  std::vector<std::vector<std::uint32_t>> needs;
  for (std::uint32_t position = 0; position < code.body.size(); ++position) {
    const positions operands = operands_of(code.body[position]);
    auto& own = needs.emplace_back(operands.begin(), operands.end());
    if (code.body[position].code != op::variable) continue;
    const loop around = loop_of(code, position);
    own.insert(own.end(), {around.begin, around.test, around.next_of(position), around.end});
  }
  return needs;
}

/// Whether each instruction can be reached from `pending` along `edges`.
std::vector<bool> reached(const std::vector<std::vector<std::uint32_t>>& edges,
                          std::vector<std::uint32_t> pending) {
  std::vector<bool> is_reached(edges.size());
  while (!pending.empty()) {
    const std::uint32_t position = pending.back();
    pending.pop_back();
    if (is_reached[position]) continue;
    is_reached[position] = true;
    pending.insert(pending.end(), edges[position].begin(), edges[position].end());
  }
  return is_reached;
}

std::vector<bool> dependents_of(const function& code, std::span<const lookup> lookups) {
  const auto needs = needs_of(code);
  std::vector<std::vector<std::uint32_t>> users(needs.size());
  for (std::uint32_t user = 0; user < needs.size(); ++user) {
    for (const std::uint32_t needed : needs[user]) users[needed].push_back(user);
  }
  std::vector<std::uint32_t> sources;
  for (const lookup& next : lookups) sources.push_back(next.value);
  return reached(users, std::move(sources));
}

/// Unlike `builder::finish`, this drops the loops and variables that the results do not need.
function pruned(const function& code) {
  const std::vector<bool> is_needed =
      reached(needs_of(code), {code.results.begin(), code.results.end()});
  function kept{code.arguments};
  std::vector<std::uint32_t> moved_to(code.body.size());
  for (std::size_t position = 0; position < code.body.size(); ++position) {
    if (!is_needed[position]) continue;
    moved_to[position] = kept.body.size();
    instruction& line = kept.body.emplace_back(code.body[position]);
    for (int i = 0; i < traits(line.code).arity; ++i) line.operands[i] = moved_to[line.operands[i]];
  }
  for (const std::uint32_t result : code.results) kept.results.push_back(moved_to[result]);
  return kept;
}

/// Writes a function again, and beside each value that depends on a lookup its greatest index.
class tracker {
 public:
  tracker(const function& code, std::span<const lookup> lookups)
      : code_(code),
        lookups_(lookups),
        depends_(dependents_of(code, lookups)),
        arguments_(made_.arguments(code.arguments)),
        none_(made_.literal(std::uint64_t{0})),
        here_(code.body.size()),
        greatest_(code.body.size(), none_) {}

  function write() {
    write_lines(0, code_.body.size());
    value all = none_;
    for (const std::uint32_t result : code_.results) all = greater(all, greatest_[result]);
    return pruned(made_.finish({all}));
  }

 private:
  value greater(value a, value b) const {
    if (a.position == none_.position || a.position == b.position) return b;
    return b.position == none_.position ? a : emit(op::maximum, a, b);
  }

  value inherited(const instruction& line) const {
    const auto [first, second, third] = line.operands;
    if (line.code == op::select && !depends_[first]) {
      return select(here_[first], greatest_[second], greatest_[third]);
    }
    if (line.type == boolean && (line.code == op::bit_and || line.code == op::bit_or) &&
        !depends_[first]) {
      return select(line.code == op::bit_and ? here_[first] : !here_[first], greatest_[second],
                    none_);
    }
    value all = none_;
    for (const std::uint32_t operand : operands_of(line)) all = greater(all, greatest_[operand]);
    return all;
  }

  void write_line(std::uint32_t position) {
    const instruction& line = code_.body[position];
    values operands;
    for (const std::uint32_t operand : operands_of(line)) operands.push_back(here_[operand]);
    here_[position] =
        line.code == op::argument ? arguments_[line.immediate] : made_.repeat(line, operands);
    if (!depends_[position]) return;
    greatest_[position] = inherited(line);
    for (const lookup& next : lookups_) {
      if (next.value == position)
        greatest_[position] = greater(greatest_[position], here_[next.index]);
    }
  }

  void write_lines(std::uint32_t position, std::uint32_t end) {
    for (; position < end; ++position) {
      if (code_.body[position].code == op::variable) {
        const loop found = loop_of(code_, position);
        write_loop(found);
        position = found.end;
      } else {
        write_line(position);
      }
    }
  }

  /// Each variable is followed by one for its greatest index.
  void write_loop(const loop& parts) {
    values initial;
    for (std::uint32_t variable = parts.first; variable < parts.begin; ++variable) {
      const std::uint32_t start = code_.body[variable].operands[0];
      initial.append(values{here_[start], greatest_[start]});
    }
    const values state = made_.begin_loop(initial);
    for (std::uint32_t variable = parts.first; variable < parts.begin; ++variable) {
      here_[variable] = state[2 * (variable - parts.first)];
      if (depends_[variable]) greatest_[variable] = state[2 * (variable - parts.first) + 1];
    }

    const std::uint32_t condition = code_.body[parts.test].operands[0];
    write_lines(parts.begin + 1, parts.test);
    made_.loop_while(here_[condition]);
    write_lines(parts.test + 1, parts.next_of(parts.first));
    values next;
    for (std::uint32_t variable = parts.first; variable < parts.begin; ++variable) {
      const std::uint32_t source = code_.body[parts.next_of(variable)].operands[1];
      next.append(values{here_[source], greater(greatest_[source], greatest_[condition])});
    }
    made_.end_loop(next);

    // The test that ends the loop may look something up too, and only variables outlive a loop.
    if (!depends_[condition]) return;
    write_lines(parts.begin + 1, parts.test);
    const value at_exit = greatest_[condition];
    for (std::uint32_t variable = parts.first; variable < parts.begin; ++variable) {
      greatest_[variable] = greater(greatest_[variable], at_exit);
    }
  }

  const function& code_;
  std::span<const lookup> lookups_;
  std::vector<bool> depends_;
  builder made_;
  values arguments_;
  value none_;
  std::vector<value> here_;
  std::vector<value> greatest_;
};

}  // namespace

function greatest_index(const function& code, std::span<const lookup> lookups) {
  return tracker(code, lookups).write();
}

}  // namespace fusile::graph
