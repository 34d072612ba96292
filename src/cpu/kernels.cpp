#include "cpu/kernels.hpp"

#include "cpu/tile_writer.hpp"

namespace fusile::cpu {
namespace {

class fold_writer {
 public:
  fold_writer(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns)
      : ir_(ir),
        planned_(planned),
        patterns_(patterns),
        element_(planned.element),
        combine_(planned.folded()->combine) {}

  void define_accumulate() {
    ir_.define(accumulate_name, {"ptr"}, [&](const operands& in) {
      tile_writer tile(ir_, planned_, patterns_, in[0]);
      const std::int64_t batch = turns_per_batch(planned_);
      const operand batched_turns = ir_.binary("and", tile.turns(), integer(-batch));
      tile.for_each_row([&] {
        tile.load_fixed_sources();
        const operands before = load_states(tile);
        const variables running = ir_.declare(before);
        const auto fold_turns = [&](const operand& first, const operand& last, std::int64_t step) {
          ir_.count(first, last, step, [&](const operand& turn) {
            const operands fresh = fold_batch(tile, turn, step);
            ir_.set(running, combine(tile, ir_.get(running), fresh));
          });
        };
        fold_turns(integer(0), batched_turns, batch);
        if (batch > 1) fold_turns(batched_turns, tile.turns(), 1);
        update_states(tile, before, ir_.get(running));
      });
    });
  }

  void define_merge() {
    ir_.define(merge_name, {"ptr", "ptr", "i64"}, [&](const operands& in) {
      tile_writer tile(ir_, planned_, {}, in[0]);
      tile.for_each_row([&] {
        const operands before = load_states(tile);
        const operands others = tile.load(members(ir_.advance(in[1], tile.states_offset()), in[2]));
        update_states(tile, before, combine(tile, before, others));
      });
    });
  }

  void define_finish() {
    const vector_function finish(planned_.folded()->finish);
    ir_.define(finish_name, {"ptr"}, [&](const operands& in) {
      tile_writer tile(ir_, planned_, patterns_, in[0]);
      tile.for_each_row([&] {
        tile.store_targets(integer(0), finish.apply(ir_, tile.around(), load_states(tile)));
      });
    });
  }

 private:
  operands combine(const tile_writer& tile, operands earlier, const operands& later) {
    earlier.insert(earlier.end(), later.begin(), later.end());
    return combine_.apply(ir_, tile.around(), earlier);
  }

  /// The state of `turns` turns from `first`, combined in pairs. That shortens the chain of
  /// dependent operations, and the literals of fresh states, such as a count of 1, fold away.
  operands fold_batch(tile_writer& tile, const operand& first, std::int64_t turns) {
    if (turns == 1) {
      tile.prefetch_next_tile(first);
      return element_.apply(ir_, tile.around(), tile.load_sources(first));
    }
    const operands earlier = fold_batch(tile, first, turns / 2);
    const operand middle = ir_.binary("add", first, integer(turns / 2));
    return combine(tile, earlier, fold_batch(tile, middle, turns / 2));
  }

  /// Where each member of a vector of states lies, from lane `first_lane` on.
  std::vector<place> members(operand states, const operand& first_lane) {
    std::vector<place> places;
    for (const scalar& member : planned_.folded()->identity) {
      const std::size_t size = size_of(member.type());
      const operand skipped = ir_.binary("mul", first_lane, integer(size));
      places.push_back({member.type(), spacing::contiguous, ir_.advance(states, skipped)});
      states = ir_.advance(states, integer(lane_count * size));
    }
    return places;
  }

  operands load_states(const tile_writer& tile) {
    operands state;
    for (const place& member : members(tile.states(), integer(0))) {
      state.push_back(load_vector(ir_, member, all_lanes()));
    }
    return state;
  }

  /// Idle lanes have folded values that mean nothing, so they go back to what they were.
  void update_states(const tile_writer& tile, const operands& before, const operands& after) {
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
  // A costly function hides the latency of `combine` by itself, and its copies are slow to compile.
  constexpr int most_element_cost = 24;
  constexpr int most_combine_cost = 100;
  const int element_cost = planned.element.cost() + static_cast<int>(planned.sources.size());
  const bool is_cheap =
      element_cost <= most_element_cost && planned.folded()->combine.cost() <= most_combine_cost;
  return is_cheap ? 4 : 1;
}

void define_map(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns) {
  const vector_function element(planned.element);
  ir.define(map_name, {"ptr"}, [&](const operands& in) {
    tile_writer tile(ir, planned, patterns, in[0]);
    tile.for_each_row([&] {
      tile.load_fixed_sources();
      ir.count(integer(0), tile.turns(), 1, [&](const operand& turn) {
        tile.prefetch_next_tile(turn);
        tile.store_targets(turn, element.apply(ir, tile.around(), tile.load_sources(turn)));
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
