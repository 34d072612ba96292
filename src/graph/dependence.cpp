#include "graph/dependence.hpp"

#include <algorithm>

#include "graph/arithmetic.hpp"

namespace fusile::graph {
namespace {

bool is_connective(const instruction& line) {
  return line.type == boolean && (line.code == op::bit_and || line.code == op::bit_or);
}

/// For each instruction, the position of the first variable of the outermost loop that it is part
/// of, or its own position.
std::vector<std::size_t> block_starts(const function& code) {
  std::vector<std::size_t> starts;
  int depth = 0;
  for (const instruction& line : code.body) {
    const bool continues =
        depth > 0 || (!starts.empty() && code.body[starts.size() - 1].code == op::variable);
    starts.push_back(continues ? starts.back() : starts.size());
    if (line.code == op::loop_begin) ++depth;
    if (line.code == op::loop_end) --depth;
  }
  return starts;
}

/// Boolean algebra that keeps the two literals apart from other values.
struct logic {
  bool is(value x, value constant) const { return x.position == constant.position; }

  value both(value a, value b) const {
    if (is(a, never) || is(b, always)) return a;
    return is(a, always) || is(b, never) ? b : a & b;
  }
  value either(value a, value b) const {
    if (is(a, always) || is(b, never)) return a;
    return is(a, never) || is(b, always) ? b : a | b;
  }

  value never;
  value always;
};

}  // namespace

function dependence_on(const function& code, std::size_t argument) {
  // A loop counts as one instruction, which needs all that it reads.
  const std::vector<std::size_t> starts = block_starts(code);
  const auto chooses = [&](std::size_t position) {
    const instruction& line = code.body[position];
    return starts[position] == position && (line.code == op::select || is_connective(line));
  };

  function deciding = code;
  deciding.results.clear();
  for (std::size_t position = 0; position < code.body.size(); ++position) {
    if (chooses(position)) deciding.results.push_back(code.body[position].operands[0]);
  }
  builder made;
  values conditions = made.call(deciding, made.arguments(code.arguments));

  const logic truth{made.literal(false), made.literal(true)};
  std::vector<value> needed(code.body.size(), truth.never);
  for (const std::uint32_t result : code.results) needed[starts[result]] = truth.always;
  value answer = truth.never;
  for (std::size_t position = code.body.size(); position-- > 0;) {
    const instruction& line = code.body[position];
    const value own = needed[starts[position]];
    if (line.code == op::argument && line.immediate == argument) answer = own;

    std::array<value, max_operands> passed_on{own, own, own};
    if (chooses(position)) {
      const value condition = conditions.back();
      conditions.pop_back();
      passed_on[1] = truth.both(own, line.code == op::bit_or ? !condition : condition);
      passed_on[2] = truth.both(own, !condition);
    }
    for (int i = 0; i < traits(line.code).arity; ++i) {
      const std::size_t read = starts[line.operands[i]];
      if (read != starts[position]) needed[read] = truth.either(needed[read], passed_on[i]);
    }
  }
  return made.finish({answer});
}

}  // namespace fusile::graph
