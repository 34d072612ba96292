#include "cpu/vector_function.hpp"

#include <algorithm>
#include <utility>

#include "cpu/primitives.hpp"
#include "cpu/vectors.hpp"
#include "graph/control_flow.hpp"
#include "math/lower.hpp"
#include "runtime/status_word.hpp"

namespace fusile::cpu {
namespace {

using graph::instruction;
using graph::op;

/// A longer function would be slow to compile with three forms of each read.
constexpr std::size_t longest_with_quick_reads = 1000;

/// Finds what depends on an argument, or on a loop that lanes leave at different turns. The rest,
/// such as the counter of a loop over a table, needs neither masks nor gathers.
std::vector<bool> find_varying(const graph::function& lowered) {
  std::vector<bool> varies(lowered.body.size());
  bool has_changed = true;
  const auto mark = [&](std::size_t position) {
    has_changed = has_changed || !varies[position];
    varies[position] = true;
  };
  while (std::exchange(has_changed, false)) {
    std::vector<bool> loop_diverges;
    for (std::size_t position = 0; position < lowered.body.size(); ++position) {
      const instruction& line = lowered.body[position];
      if (line.code == op::argument || graph::has_flag(line.code, graph::op_flags::has_effect)) {
        mark(position);
      }
      for (int i = 0; i < graph::traits(line.code).arity; ++i) {
        if (varies[line.operands[i]]) mark(position);
      }
      if (line.code == op::loop_while) loop_diverges.push_back(varies[position]);
      if (line.code == op::loop_next && (varies[position] || loop_diverges.back())) {
        mark(line.operands[0]);
      }
      if (line.code == op::loop_end) loop_diverges.pop_back();
    }
  }
  return varies;
}

std::string_view atomic_name(const instruction& line) {
  if (line.code == op::atomic_add) return is_float(line.type) ? "fadd" : "add";
  if (line.code == op::atomic_min) return is_signed_integer(line.type) ? "min" : "umin";
  return is_signed_integer(line.type) ? "max" : "umax";
}

/// One application of a function.
class application {
 public:
  application(ir_writer& ir, const environment& around, const graph::function& lowered,
              const std::vector<bool>& varies)
      : ir_(ir),
        around_(around),
        lowered_(lowered),
        varies_(varies),
        mask_(around.mask),
        values_(lowered.body.size()) {}

  /// Writes the instructions from `begin` up to `end`.
  void write(const ir_values& arguments, std::size_t begin, std::size_t end) {
    for (std::size_t position = begin; position < end; ++position) {
      const instruction& line = lowered_.body[position];
      switch (line.code) {
        case op::argument: values_[position] = arguments[line.immediate]; break;
        case op::loop_begin: begin_loop(position); break;
        case op::loop_while: leave_unless(line.operands[0]); break;
        case op::loop_next: carry(line.operands[0], line.operands[1]); break;
        case op::loop_end: end_loop(); break;
        case op::if_begin: begin_branch(position); break;
        case op::if_else: switch_arms(); break;
        case op::if_end: end_branch(); break;
        case op::phi: break;
        case op::write: write_element(line); break;
        case op::report: report(line); break;
        default: values_[position] = compute(line);
      }
    }
  }

  ir_values results() const {
    ir_values results;
    for (const std::uint32_t result : lowered_.results) results.push_back(values_[result]);
    return results;
  }

 private:
  struct open_loop {
    std::size_t first_variable;
    variables state;
    ir_values next_state;
    ir_value outer_mask;
    variables running;
    std::string head;
    std::string exit;
    bool diverges = false;
  };

  struct open_branch {
    graph::region parts;
    ir_value condition;
    ir_value outer_mask;
    /// The results of the arm that is being written, and then of the first.
    variables results;
    ir_values first_results;
    std::string after_arm;
  };

  ir_value compute(const instruction& line) {
    switch (line.code) {
      case op::literal: return splat(ir_, line.type, integer(line.immediate));
      case op::parameter: return splat(ir_, line.type, around_.parameters[line.immediate]);
      case op::variable:
      case op::copy: return values_[line.operands[0]];
      case op::read: return read(line);
      case op::load: return gather(line);
      case op::atomic_add:
      case op::atomic_min:
      case op::atomic_max:
      case op::compare_exchange: return update_atomically(line);
      default: return write_primitive(ir_, line, lowered_, values_);
    }
  }

  ir_value offsets_of(const instruction& line) {
    return ir_.binary("mul", values_[line.operands[0]],
                      splat(ir_, i64, integer(size_of(line.type))));
  }

  place scattered(const instruction& line) {
    return {line.type, spacing::strided, around_.tables[line.immediate], offsets_of(line)};
  }

  ir_value gather(const instruction& line) { return load_vector(ir_, scattered(line), mask_); }

  ir_value read(const instruction& line) {
    const ir_value& indices = values_[line.operands[0]];
    const ir_value first = ir_.lanes() > 1 ? lane_bits(ir_, i64, indices, integer(0)) : indices;
    const ir_value address = element_address(ir_, line.type, around_.tables[line.immediate], first);
    const auto load_as = [&](spacing lanes) {
      return ir_values{load_vector(ir_, {line.type, lanes, address}, mask_)};
    };
    if (!varies_[line.operands[0]] || ir_.lanes() == 1) return load_as(spacing::broadcast).front();
    if (lowered_.body.size() > longest_with_quick_reads) return gather(line);

    // A gather takes ten times as long as the loads that most stencils and joins can do with.
    const ir_value distances = ir_.binary("sub", indices, splat(ir_, i64, first));
    const auto all_lie_at = [&](const ir_value& wanted) {
      const ir_value differs = ir_.let(mask_.type, "icmp ne {}, {}", distances, wanted.name);
      return ir_.let("i1", "xor {}, true", is_any(ir_.binary("and", differs, mask_)));
    };
    const auto load_if_not_consecutive = [&] {
      return ir_.choose(
          all_lie_at({distances.type, "zeroinitializer"}),
          [&] { return load_as(spacing::broadcast); }, [&] { return ir_values{gather(line)}; });
    };
    return ir_
        .choose(
            all_lie_at(lane_numbers()), [&] { return load_as(spacing::contiguous); },
            load_if_not_consecutive)
        .front();
  }

  /// Lanes store in their order, so of several that meet the last wins.
  void write_element(const instruction& line) {
    store_vector(ir_, scattered(line), values_[line.operands[1]], mask_);
  }

  ir_value update_atomically(const instruction& line) {
    const dtypes types{i64, i64, line.type, line.type};
    const ir_values vectors{lane_numbers(), offsets_of(line), values_[line.operands[1]],
                            values_[line.used_operands().back()]};
    const variables before = ir_.declare(ir_values{{vector_type(line.type), "zeroinitializer"}});
    for_each_lane(ir_, mask_, types, vectors, [&](const ir_value&, const ir_values& lane) {
      const ir_value address = ir_.advance(around_.tables[line.immediate], lane[1]);
      const std::string& type = lane[2].type;
      const ir_value old =
          line.code == op::compare_exchange
              ? ir_.let(
                    type, "extractvalue {}, 0",
                    ir_.let(fmt::format("{{{}, i1}}", type),
                            "cmpxchg {}, {}, {} monotonic monotonic", address, lane[2], lane[3]))
              : ir_.let(type, "atomicrmw {} {}, {} monotonic", atomic_name(line), address, lane[2]);
      ir_.store(old, element_address(ir_, line.type, before.slots.front(), lane[0]), 0);
    });
    return ir_.get(before).front();
  }

  /// The greatest fault goes to the last field of a `runtime::status_word`.
  void report(const instruction& line) {
    const ir_value& faults = values_[line.operands[0]];
    const ir_value is_set = ir_.let(mask_.type, "icmp ne {}, zeroinitializer", faults);
    const ir_value failed = ir_.binary("and", mask_, is_set);
    ir_.when(is_any(failed), [&] {
      const ir_value word = ir_.advance(around_.tables[line.immediate],
                                        integer(offsetof(runtime::status_word, any_fault)));
      const ir_value zeros{faults.type, "zeroinitializer"};
      const ir_value reported = ir_.select(failed, faults, zeros);
      const ir_value greatest =
          ir_.lanes() == 1 ? reported
                           : ir_.call_intrinsic(
                                 "i64", "vector.reduce.umax." + intrinsic_suffix(u64), {reported});
      ir_.let("i64", "atomicrmw umax {}, {} monotonic", word, greatest);
    });
  }

  ir_value is_any(const ir_value& lanes) {
    return ir_.let("i1", "icmp ne {}, 0",
                   ir_.convert("bitcast", lanes, fmt::format("i{}", ir_.lanes())));
  }

  /// Each arm runs under the mask of the lanes that take it, and is skipped if there are none.
  void begin_branch(std::size_t position) {
    const graph::region parts = graph::region_at(lowered_, position);
    branches_.push_back({parts, values_[lowered_.body[position].operands[0]], mask_});
    begin_arm(branches_.back().condition);
  }

  void begin_arm(const ir_value& takes_it) {
    open_branch& branch = branches_.back();
    ir_values zeros;
    for (std::uint32_t phi = branch.parts.end + 1; phi < branch.parts.after; ++phi) {
      zeros.push_back({vector_type(lowered_.body[phi].type, ir_.lanes()), "zeroinitializer"});
    }
    branch.results = ir_.declare(zeros);
    branch.after_arm = ir_.new_label();
    mask_ = ir_.binary("and", branch.outer_mask, takes_it);
    const std::string arm = ir_.new_label();
    ir_.branch(is_any(mask_), arm, branch.after_arm);
    ir_.start_block(arm);
  }

  /// Gives this operand of each `phi`.
  ir_values end_arm(int operand) {
    const open_branch& branch = branches_.back();
    ir_values results;
    for (std::uint32_t phi = branch.parts.end + 1; phi < branch.parts.after; ++phi) {
      results.push_back(values_[lowered_.body[phi].operands[operand]]);
    }
    ir_.set(branch.results, results);
    ir_.jump(branch.after_arm);
    ir_.start_block(branch.after_arm);
    return ir_.get(branch.results);
  }

  void switch_arms() {
    branches_.back().first_results = end_arm(1);
    begin_arm(ir_.binary("xor", branches_.back().condition, splat(ir_, boolean, integer(1))));
  }

  void end_branch() {
    const ir_values second_results = end_arm(2);
    const open_branch& branch = branches_.back();
    for (std::size_t i = 0; i < second_results.size(); ++i) {
      values_[branch.parts.end + 1 + i] =
          ir_.select(branch.condition, branch.first_results[i], second_results[i]);
    }
    mask_ = branch.outer_mask;
    branches_.pop_back();
  }

  void begin_loop(std::size_t position) {
    std::size_t first = position;
    while (first > 0 && lowered_.body[first - 1].code == op::variable) --first;
    const open_loop& loop = loops_.emplace_back(open_loop{
        .first_variable = first,
        .state = ir_.declare(std::span(values_).subspan(first, position - first)),
        .next_state = ir_values(position - first),
        .outer_mask = mask_,
        .running = ir_.declare({&mask_, 1}),
        .head = ir_.new_label(),
        .exit = ir_.new_label(),
    });
    ir_.jump(loop.head);
    ir_.start_block(loop.head);
    std::ranges::move(ir_.get(loop.state), values_.begin() + first);
    mask_ = ir_.get(loop.running).front();
  }

  /// A loop runs until all its lanes are done. Those that finish early keep their state.
  void leave_unless(std::size_t condition) {
    open_loop& loop = loops_.back();
    loop.diverges = varies_[condition];
    if (loop.diverges) mask_ = ir_.binary("and", mask_, values_[condition]);
    const ir_value goes_on = is_any(loop.diverges ? mask_ : values_[condition]);
    const std::string body = ir_.new_label();
    ir_.branch(goes_on, body, loop.exit);
    ir_.start_block(body);
  }

  void carry(std::size_t variable, std::size_t next) {
    open_loop& loop = loops_.back();
    loop.next_state[variable - loop.first_variable] =
        loop.diverges ? ir_.select(mask_, values_[next], values_[variable]) : values_[next];
  }

  void end_loop() {
    const open_loop& loop = loops_.back();
    ir_.set(loop.state, loop.next_state);
    ir_.set(loop.running, {&mask_, 1});
    ir_.jump(loop.head);
    ir_.start_block(loop.exit);
    mask_ = loop.outer_mask;
    loops_.pop_back();
  }

  ir_writer& ir_;
  const environment& around_;
  const graph::function& lowered_;
  const std::vector<bool>& varies_;
  ir_value mask_;
  ir_values values_;
  std::vector<open_loop> loops_;
  std::vector<open_branch> branches_;
};

}  // namespace

vector_function::vector_function(const graph::function& original)
    : lowered_(math::lower(original, {.has_own = is_instruction})),
      varies_(find_varying(lowered_)) {}

ir_values vector_function::apply(ir_writer& ir, const environment& around,
                                 const ir_values& arguments) const {
  return apply_interleaved(ir, around, {&arguments, 1}).front();
}

std::vector<ir_values> vector_function::apply_interleaved(
    ir_writer& ir, const environment& around, std::span<const ir_values> arguments) const {
  std::vector<application> copies(arguments.size(), application(ir, around, lowered_, varies_));
  for (std::uint32_t begin = 0, end = 0; begin < lowered_.body.size(); begin = end) {
    const op code = lowered_.body[begin].code;
    const bool opens_region =
        code == op::variable || code == op::loop_begin || code == op::if_begin;
    end = opens_region ? graph::region_at(lowered_, begin).after : begin + 1;
    for (std::size_t i = 0; i < copies.size(); ++i) copies[i].write(arguments[i], begin, end);
  }
  std::vector<ir_values> results;
  results.reserve(copies.size());
  for (const application& copy : copies) results.push_back(copy.results());
  return results;
}

}  // namespace fusile::cpu
