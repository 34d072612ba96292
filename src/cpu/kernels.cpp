#include "cpu/kernels.hpp"

#include <algorithm>
#include <bit>

#include "cpu/tile_writer.hpp"
#include "cpu/tiling.hpp"

namespace fusile::cpu {
namespace {

constexpr std::int64_t batch_turns = 4;

/// A costly function hides the latency of `combine` by itself, and its copies are slow to compile.
bool is_cheap(const plan::step& planned) {
  constexpr int most_element_cost = 24;
  constexpr int most_combine_cost = 100;
  const int element_cost = planned.element.cost() + static_cast<int>(planned.sources.size());
  return element_cost <= most_element_cost &&
         planned.first_fold()->combine.cost() <= most_combine_cost;
}

/// A maths function is a short chain of its own, beside which the processor finds other work.
constexpr int latency_of_function = 16;

/// The latency of the longest sequence of operations in which each needs the one before, and that
/// of all operations.
std::pair<int, int> latencies(const graph::function& code) {
  std::vector<int> chains(code.body.size());
  int longest = 0;
  int total = 0;
  for (std::size_t position = 0; position < code.body.size(); ++position) {
    const graph::instruction& line = code.body[position];
    for (const std::uint32_t operand : line.used_operands()) {
      chains[position] = std::max(chains[position], chains[operand]);
    }
    const int own = std::min<int>(graph::traits(line.code).cost, latency_of_function);
    longest = std::max(longest, chains[position] += own);
    total += own;
  }
  return {longest, total};
}

class fold_writer {
 public:
  fold_writer(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns)
      : ir_(ir),
        planned_(planned),
        patterns_(patterns),
        element_(planned.element),
        combine_(planned.first_fold()->combine) {}

  void define_accumulate() {
    ir_.define(accumulate_name, {"ptr"}, [&](const ir_values& in) {
      tile_writer tile(ir_, planned_, patterns_, in[0]);
      tile.for_each_row([&] {
        tile.load_fixed_sources();
        const ir_values before = load_states(tile);
        const variables running = ir_.declare(before);
        if (turns_per_batch(planned_) > 1 && !is_cheap(planned_)) {
          fold_in_one_loop(tile, running);
        } else {
          fold_unrolled(tile, running);
        }
        update_states(tile, before, ir_.get(running));
      });
    });
  }

  void define_merge() {
    ir_.define(merge_name, {"ptr", "ptr", "i64"}, [&](const ir_values& in) {
      tile_writer tile(ir_, planned_, {}, in[0]);
      tile.for_each_row([&] {
        const ir_values before = load_states(tile);
        const ir_values others =
            tile.load(members(ir_.advance(in[1], tile.states_offset()), in[2]));
        update_states(tile, before, combine(tile, before, others));
      });
    });
  }

  void define_finish() {
    const vector_function finish(planned_.first_fold()->finish);
    ir_.define(finish_name, {"ptr"}, [&](const ir_values& in) {
      tile_writer tile(ir_, planned_, patterns_, in[0]);
      tile.for_each_row([&] {
        tile.store_targets(integer(0), finish.apply(ir_, tile.around(), load_states(tile)));
      });
    });
  }

 private:
  ir_values combine(const tile_writer& tile, ir_values earlier, const ir_values& later) {
    earlier.insert(earlier.end(), later.begin(), later.end());
    return combine_.apply(ir_, tile.around(), earlier);
  }

  void add(const tile_writer& tile, const variables& running, const ir_values& fresh) {
    ir_.set(running, combine(tile, ir_.get(running), fresh));
  }

  /// Whole batches first, and then the other turns one by one.
  void fold_unrolled(tile_writer& tile, const variables& running) {
    const std::int64_t batch = turns_per_batch(planned_);
    const ir_value batched_turns = ir_.binary("and", tile.turns(), integer(-batch));
    const auto fold_turns = [&](const ir_value& first, const ir_value& last, std::int64_t step) {
      ir_.count(first, last, step,
                [&](const ir_value& turn) { add(tile, running, fold_batch(tile, turn, step)); });
    };
    fold_turns(integer(0), batched_turns, batch);
    if (batch > 1) fold_turns(batched_turns, tile.turns(), 1);
  }

  /// In the order of `fold_unrolled`, with one copy of the element function. The turns of a batch
  /// join its tree as a binary counter carries.
  void fold_in_one_loop(tile_writer& tile, const variables& running) {
    const ir_value batched_turns = ir_.binary("and", tile.turns(), integer(-batch_turns));
    std::vector<variables> waiting;
    for (std::int64_t bit = 1; bit < batch_turns; bit *= 2)
      waiting.push_back(ir_.declare(ir_.get(running)));
    ir_.count(integer(0), tile.turns(), 1, [&](const ir_value& turn) {
      const variables carried = ir_.declare(fold_batch(tile, turn, 1));
      const std::string to_total = ir_.new_label();
      const std::string done = ir_.new_label();
      const auto go_on_if = [&](const ir_value& condition, const std::string& otherwise) {
        const std::string next = ir_.new_label();
        ir_.branch(condition, next, otherwise);
        ir_.start_block(next);
      };
      go_on_if(ir_.let("i1", "icmp slt {}, {}", turn, batched_turns.name), to_total);
      for (std::size_t level = 0; level < waiting.size(); ++level) {
        const ir_values earlier = ir_.get(waiting[level]);
        ir_.set(waiting[level], ir_.get(carried));
        go_on_if(ir_.convert("trunc", ir_.binary("lshr", turn, integer(level)), "i1"), done);
        ir_.set(carried, combine(tile, earlier, ir_.get(carried)));
      }
      ir_.jump(to_total);
      ir_.start_block(to_total);
      add(tile, running, ir_.get(carried));
      ir_.jump(done);
      ir_.start_block(done);
    });
  }

  /// The state of `turns` turns from `first`, combined in pairs. That shortens the chain of
  /// dependent operations, and the literals of fresh states, such as a count of 1, fold away.
  ir_values fold_batch(tile_writer& tile, const ir_value& first, std::int64_t turns) {
    if (turns == 1) {
      tile.prefetch_next_tile(first);
      return element_.apply(ir_, tile.around(), tile.load_sources(first));
    }
    const ir_values earlier = fold_batch(tile, first, turns / 2);
    const ir_value middle = ir_.binary("add", first, integer(turns / 2));
    return combine(tile, earlier, fold_batch(tile, middle, turns / 2));
  }

  /// Where each member of a vector of states lies, from lane `first_lane` on.
  std::vector<place> members(ir_value states, const ir_value& first_lane) {
    std::vector<place> places;
    for (const scalar& member : planned_.first_fold()->identity) {
      const std::size_t size = size_of(member.type());
      const ir_value skipped = ir_.binary("mul", first_lane, integer(size));
      places.push_back({member.type(), spacing::contiguous, ir_.advance(states, skipped)});
      states = ir_.advance(states, integer(lane_count * size));
    }
    return places;
  }

  ir_values load_states(const tile_writer& tile) {
    ir_values state;
    for (const place& member : members(tile.states(), integer(0))) {
      state.push_back(load_vector(ir_, member, all_lanes()));
    }
    return state;
  }

  /// Idle lanes have folded values that mean nothing, so they go back to what they were.
  void update_states(const tile_writer& tile, const ir_values& before, const ir_values& after) {
    const std::vector<place> places = members(tile.states(), integer(0));
    for (std::size_t i = 0; i < places.size(); ++i) {
      store_vector(ir_, places[i], ir_.select(tile.around().mask, after[i], before[i]),
                   all_lanes());
    }
  }

  ir_writer& ir_;
  const plan::step& planned_;
  std::span<const pattern> patterns_;
  vector_function element_;
  vector_function combine_;
};

}  // namespace

std::int64_t turns_per_batch(const plan::step& planned) {
  if (planned.first_fold()->is_sequential) return 1;
  return planned.first_fold()->is_ordered || is_cheap(planned) ? batch_turns : 1;
}

std::int64_t interleaved_turns(const plan::step& planned) {
  // A processor overlaps successive turns by itself only if each is shorter than this.
  constexpr int long_chain = 32;
  // Each copy is compiled, so together they may cost no more than this.
  constexpr int most_cost = 1024;
  const graph::function& element = planned.element;
  if (planned.get<plan::map>() == nullptr || element.uses(graph::op_flags::has_effect) ||
      element.uses(graph::op_flags::control_flow) ||
      std::ranges::count(planned.sources, plan::source::kind::philox, &plan::source::from) > 0) {
    return 1;
  }
  const auto [longest, total] = latencies(element);
  if (longest < long_chain || 2 * longest < total) return 1;
  const std::int64_t most = element.cost() > total ? 4 : 8;
  const std::int64_t fitting =
      std::min<std::int64_t>(most_cost / element.cost(), tiling(planned).vectors_along() / 2);
  return std::int64_t(std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(fitting, 1, most)));
}

void define_map(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns) {
  const vector_function element(planned.element);
  const std::int64_t together = interleaved_turns(planned);
  ir.define(map_name, {"ptr"}, [&](const ir_values& in) {
    tile_writer tile(ir, planned, patterns, in[0]);
    tile.for_each_row([&] {
      tile.load_fixed_sources();
      const ir_value last = ir.binary("sub", tile.turns(), integer(1));
      ir.count(integer(0), tile.turns(), together, [&](const ir_value& first) {
        // Past its end a row repeats its last turn, which spares a second copy of the function. All
        // loads come before the stores, so that is right even in place.
        ir_values turns{first};
        while (std::ssize(turns) < together) {
          const ir_value next = ir.binary("add", turns.back(), integer(1));
          turns.push_back(ir.call_intrinsic("i64", "smin.i64", {next, last}));
        }
        std::vector<ir_values> inputs;
        for (const ir_value& turn : turns) {
          tile.prefetch_next_tile(turn);
          inputs.push_back(tile.load_sources(turn));
        }
        tile.store_targets(turns, element.apply_interleaved(ir, tile.around(), inputs));
      });
    });
  });
}

void define_fold(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns) {
  fold_writer fold(ir, planned, patterns);
  fold.define_accumulate();
  fold.define_merge();
  fold.define_finish();
}

}  // namespace fusile::cpu
