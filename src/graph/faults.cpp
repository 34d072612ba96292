#include "graph/faults.hpp"

#include <algorithm>
#include <vector>

#include "graph/arithmetic.hpp"
#include "graph/control_flow.hpp"

namespace fusile::graph {
namespace {

std::vector<bool> dependents_of(const function& code, std::span<const fault_source> sources) {
  const dependency_lists needs = dependencies_of(code);
  dependency_lists users(needs.size());
  for (std::uint32_t user = 0; user < needs.size(); ++user) {
    for (const std::uint32_t needed : needs[user]) users[needed].push_back(user);
  }
  std::vector<std::uint32_t> starts;
  for (const fault_source& source : sources) starts.push_back(source.value);
  return reachable(users, std::move(starts));
}

/// Writes a function again, and beside each value that depends on a source its fault.
class fault_writer {
 public:
  fault_writer(const function& code, std::span<const fault_source> sources)
      : code_(code),
        sources_(sources),
        depends_(dependents_of(code, sources)),
        arguments_(made_.arguments(code.arguments)),
        none_(made_.literal(std::uint64_t{0})),
        here_(code.body.size()),
        faults_(code.body.size(), none_) {}

  function write() {
    write_block(0, code_.body.size());
    value all = none_;
    for (const std::uint32_t result : code_.results) all = greater(all, faults_[result]);
    return made_.finish({all});
  }

 private:
  /// The only source's fault, if that is an argument. No fault that is made of it can be greater.
  bool is_upper_bound(value fault) const {
    return sources_.size() == 1 && made_.at(fault).code == op::argument;
  }

  value greater(value a, value b) const {
    if (a.position == none_.position || a.position == b.position || is_upper_bound(b)) return b;
    return b.position == none_.position || is_upper_bound(a) ? a : emit(op::maximum, a, b);
  }

  static value chosen(value condition, value a, value b) {
    return a.position == b.position ? a : select(condition, a, b);
  }

  value inherited(const instruction& line) const {
    const auto [first, second, third] = line.operands;
    if (line.code == op::select && !depends_[first]) {
      return chosen(here_[first], faults_[second], faults_[third]);
    }
    if (line.type == boolean && (line.code == op::bit_and || line.code == op::bit_or) &&
        !depends_[first]) {
      return chosen(line.code == op::bit_and ? here_[first] : !here_[first], faults_[second],
                    none_);
    }
    value all = none_;
    for (const std::uint32_t operand : line.used_operands()) all = greater(all, faults_[operand]);
    return all;
  }

  value value_at(std::uint32_t position) const {
    const instruction& line = code_.body[position];
    return line.code == op::argument ? arguments_[line.immediate] : here_[position];
  }

  void write_line(std::uint32_t position) {
    const instruction& line = code_.body[position];
    values operands;
    for (const std::uint32_t operand : line.used_operands()) operands.push_back(here_[operand]);
    here_[position] = line.code == op::argument ? value_at(position) : made_.repeat(line, operands);
    if (!depends_[position]) return;
    faults_[position] = inherited(line);
    for (const fault_source& source : sources_) {
      if (source.value != position) continue;
      faults_[position] = greater(faults_[position], value_at(source.fault));
    }
  }

  void write_block(std::uint32_t position, std::uint32_t end) {
    while (position < end) {
      if (!has_flag(code_.body[position].code, op_flags::control_flow)) {
        write_line(position++);
        continue;
      }
      const region parts = region_at(code_, position);
      if (code_.body[position].code == op::if_begin) {
        write_branch(parts);
      } else {
        write_loop(parts);
      }
      position = parts.after;
    }
  }

  /// Each result is followed by one for its fault.
  void write_branch(const region& parts) {
    const auto arm_results = [&](int operand) {
      values results;
      for (std::uint32_t phi = parts.end + 1; phi < parts.after; ++phi) {
        const std::uint32_t result = code_.body[phi].operands[operand];
        results.append(values{here_[result], faults_[result]});
      }
      return results;
    };
    const std::uint32_t condition = code_.body[parts.begin].operands[0];
    made_.begin_if(here_[condition]);
    write_block(parts.begin + 1, parts.middle);
    const values first = arm_results(1);
    made_.begin_else();
    write_block(parts.middle + 1, parts.end);
    const values results = made_.end_if(first, arm_results(2));

    for (std::uint32_t phi = parts.end + 1, i = 0; phi < parts.after; ++phi, i += 2) {
      here_[phi] = results[i];
      if (depends_[phi]) faults_[phi] = greater(faults_[condition], results[i + 1]);
    }
  }

  /// Each variable is followed by one for its fault.
  void write_loop(const region& parts) {
    values initial;
    for (std::uint32_t variable = parts.first; variable < parts.begin; ++variable) {
      const std::uint32_t start = code_.body[variable].operands[0];
      initial.append(values{here_[start], faults_[start]});
    }
    const values state = made_.begin_loop(initial);
    for (std::uint32_t variable = parts.first; variable < parts.begin; ++variable) {
      here_[variable] = state[2 * (variable - parts.first)];
      if (depends_[variable]) faults_[variable] = state[2 * (variable - parts.first) + 1];
    }

    const std::uint32_t condition = code_.body[parts.middle].operands[0];
    write_block(parts.begin + 1, parts.middle);
    made_.loop_while(here_[condition]);
    write_block(parts.middle + 1, parts.next_of(parts.first));
    values next;
    for (std::uint32_t variable = parts.first; variable < parts.begin; ++variable) {
      const std::uint32_t source = code_.body[parts.next_of(variable)].operands[1];
      next.append(values{here_[source], greater(faults_[source], faults_[condition])});
    }
    made_.end_loop(next);
    finish_faults_after(parts);
  }

  void finish_faults_after(const region& loop) {
    const auto is_inside = [&](const fault_source& source) {
      return loop.begin < source.value && source.value < loop.end;
    };
    // Tracking faults through a loop runs it twice. So one that has no source of its own is taken
    // to use all that it reads.
    const bool tracks = std::ranges::any_of(sources_, is_inside);
    const std::uint32_t condition = code_.body[loop.middle].operands[0];
    value extra = tracks ? none_ : greatest_fault_entering(loop);
    if (tracks && depends_[condition]) {
      // The test that ends the loop may have a fault too, and only variables outlive a loop.
      write_block(loop.begin + 1, loop.middle);
      extra = faults_[condition];
    }
    for (std::uint32_t variable = loop.first; variable < loop.begin; ++variable) {
      if (depends_[variable])
        faults_[variable] = tracks ? greater(faults_[variable], extra) : extra;
    }
  }

  value greatest_fault_entering(const region& loop) const {
    value all = none_;
    for (std::uint32_t position = loop.first; position < loop.end; ++position) {
      for (const std::uint32_t operand : code_.body[position].used_operands()) {
        if (operand < loop.first) all = greater(all, faults_[operand]);
      }
    }
    return all;
  }

  const function& code_;
  std::span<const fault_source> sources_;
  std::vector<bool> depends_;
  builder made_;
  values arguments_;
  value none_;
  std::vector<value> here_;
  std::vector<value> faults_;
};

}  // namespace

function fault_of_results(const function& code, std::span<const fault_source> sources) {
  return fault_writer(code, sources).write();
}

}  // namespace fusile::graph
