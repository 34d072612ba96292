#include "cpu/merge_kernels.hpp"

#include "cpu/tile_writer.hpp"

namespace fusile::cpu {
namespace {

/// Writes the parts of a function that takes `merge_sides`.
class merge_writer {
 public:
  merge_writer(ir_writer& ir, const plan::step& planned, const ir_value& sides)
      : ir_(ir),
        planned_(planned),
        less_(planned.element),
        around_(load_environment(ir, planned, {"i1", "true"},
                                 ir.load("ptr", sides, offsetof(merge_sides, constants)))),
        from_(load_columns(ir.load("ptr", sides, offsetof(merge_sides, from)))),
        to_(load_columns(ir.load("ptr", sides, offsetof(merge_sides, to)))) {}

  ir_value precedes(const ir_value& a, const ir_value& b) {
    ir_values keys;
    for (const ir_value* row : {&a, &b}) {
      for (std::size_t i = 0; i < planned_.get<plan::sort>()->keys; ++i) {
        const place key{type(i), spacing::broadcast, element_address(ir_, type(i), from_[i], *row)};
        keys.push_back(load_vector(ir_, key, around_.mask));
      }
    }
    return less_.apply(ir_, around_, keys).front();
  }

  /// `job` holds the fields of a `merge_job`. Each round takes as many rows from each end as the
  /// shorter run has, so it needs no checks of bounds. If the two ends took the same row, the
  /// comparison is inconsistent, and the round is dropped.
  void merge(const ir_values& job) {
    const variables rest = ir_.declare(job);
    const std::string head = ir_.new_label();
    const std::string round = ir_.new_label();
    const std::string keep = ir_.new_label();
    const std::string done = ir_.new_label();
    ir_.jump(head);

    ir_.start_block(head);
    const ir_values before = ir_.get(rest);
    const ir_value steps = shorter_run(before);
    ir_.branch(ir_.let("i1", "icmp sgt {}, 0", steps), round, done);

    ir_.start_block(round);
    const ir_values after = take_from_both_ends(before, steps);
    ir_.branch(ir_.let("i1", "icmp sge {}, 0", shorter_run(after)), keep, done);

    ir_.start_block(keep);
    ir_.set(rest, after);
    ir_.jump(head);

    ir_.start_block(done);
    copy_run(before[left], before[left_end], before[out]);
    copy_run(before[right], before[right_end], plus(before[out], run_length(before, left)));
  }

 private:
  enum field : std::uint8_t { left, left_end, right, right_end, out };

  dtype type(std::size_t column) const { return planned_.sources[column].type; }
  ir_value plus(const ir_value& a, const ir_value& b) { return ir_.binary("add", a, b); }
  ir_value minus(const ir_value& a, const ir_value& b) { return ir_.binary("sub", a, b); }
  ir_value run_length(const ir_values& job, field run) { return minus(job[run + 1], job[run]); }

  ir_value shorter_run(const ir_values& job) {
    return ir_.call_intrinsic("i64", "smin.i64", {run_length(job, left), run_length(job, right)});
  }

  ir_values load_columns(const ir_value& addresses) {
    ir_values columns;
    for (std::size_t i = 0; i < planned_.sources.size(); ++i) {
      columns.push_back(ir_.load("ptr", addresses, i * sizeof(std::byte*)));
    }
    return columns;
  }

  /// Each comparison waits for the one before it at the same end, so two ends go twice as fast.
  ir_values take_from_both_ends(const ir_values& job, const ir_value& steps) {
    const ir_value one = integer(1);
    const ir_value rows = plus(run_length(job, left), run_length(job, right));
    const ir_value last_out = minus(plus(job[out], rows), one);
    const variables fronts = ir_.declare(ir_values{job[left], job[right]});
    const variables backs =
        ir_.declare(ir_values{minus(job[left_end], one), minus(job[right_end], one)});

    ir_.count(integer(0), steps, 1, [&](const ir_value& step) {
      const ir_values front = ir_.get(fronts);
      const ir_values back = ir_.get(backs);
      const ir_value takes_right = ir_.convert("zext", precedes(front[1], front[0]), "i64");
      const ir_value takes_left = ir_.convert("zext", precedes(back[1], back[0]), "i64");
      copy_row(pick(takes_right, front[1], front[0]), plus(job[out], step));
      copy_row(pick(takes_left, back[0], back[1]), minus(last_out, step));
      ir_.set(fronts,
              ir_values{minus(plus(front[0], one), takes_right), plus(front[1], takes_right)});
      ir_.set(backs, ir_values{minus(back[0], takes_left), plus(minus(back[1], one), takes_left)});
    });

    const ir_values front = ir_.get(fronts);
    const ir_values back = ir_.get(backs);
    return {front[0], plus(back[0], one), front[1], plus(back[1], one), plus(job[out], steps)};
  }

  /// Arithmetic, as LLVM may turn a `select` into a branch, which would be mispredicted half the
  /// time.
  ir_value pick(const ir_value& bit, const ir_value& if_one, const ir_value& if_zero) {
    return plus(if_zero, ir_.binary("and", minus(if_one, if_zero), minus(integer(0), bit)));
  }

  void copy_row(const ir_value& from, const ir_value& to) {
    for (std::size_t i = 0; i < from_.size(); ++i) {
      const dtype bits = integer_type(size_of(type(i)), false);
      const ir_value value =
          ir_.load(vector_type(bits, 1), element_address(ir_, bits, from_[i], from), 0);
      ir_.store(value, element_address(ir_, bits, to_[i], to), 0);
    }
  }

  void copy_run(const ir_value& first, const ir_value& end, const ir_value& to) {
    ir_.count(first, end, 1,
              [&](const ir_value& row) { copy_row(row, plus(to, minus(row, first))); });
  }

  ir_writer& ir_;
  const plan::step& planned_;
  vector_function less_;
  environment around_;
  ir_values from_;
  ir_values to_;
};

}  // namespace

std::string write_merge_module(const plan::step& planned) {
  ir_writer ir(/*lanes=*/1);
  ir.define(merge_runs_name, {"ptr", "ptr", "i64"}, [&](const ir_values& in) {
    merge_writer rows(ir, planned, in[0]);
    ir_values first_job;
    for (std::size_t offset = 0; offset < sizeof(merge_job); offset += sizeof(std::int64_t)) {
      first_job.push_back(ir.load("i64", in[1], offset));
    }
    const ir_value left_rows = ir.binary("sub", first_job[1], first_job[0]);
    const ir_value stride =
        ir.binary("add", left_rows, ir.binary("sub", first_job[3], first_job[2]));
    ir.count(integer(0), in[2], 1, [&](const ir_value& repeat) {
      ir_values job = first_job;
      for (ir_value& row : job) row = ir.binary("add", row, ir.binary("mul", repeat, stride));
      rows.merge(job);
    });
  });
  ir.define(precedes_name, {"ptr", "i64", "i64", "ptr"}, [&](const ir_values& in) {
    const ir_value answer = merge_writer(ir, planned, in[0]).precedes(in[1], in[2]);
    ir.store(ir.convert("zext", answer, "i8"), in[3], 0);
  });
  return ir.text();
}

}  // namespace fusile::cpu
