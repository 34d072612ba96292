#include "cpu/scan_kernels.hpp"

#include "cpu/tile_writer.hpp"

namespace fusile::cpu {
namespace {

using graph::scan_output;

constexpr std::size_t word_bytes = sizeof(std::uint64_t);

/// Writes operations on states, which are a vector for each of their numbers.
class state_writer {
 public:
  state_writer(ir_writer& ir, const graph::function& combine)
      : ir_(ir), types_(combine.result_types()), combine_(combine) {}

  /// The state at `words`, in every lane.
  operands load(const operand& words) {
    operands state;
    for (std::size_t i = 0; i < types_.size(); ++i) {
      state.push_back(splat(ir_, types_[i], ir_.load("i64", words, i * word_bytes)));
    }
    return state;
  }

  void store_first_lane(const operand& words, const operands& state) {
    for (std::size_t i = 0; i < types_.size(); ++i) {
      ir_.store(lane_bits(ir_, types_[i], state[i], integer(0)), words, i * word_bytes);
    }
  }

  /// One lane's state, in every lane.
  operands spread(operands state, const operand& lane) {
    for (std::size_t i = 0; i < types_.size(); ++i) {
      state[i] = splat(ir_, types_[i], lane_bits(ir_, types_[i], state[i], lane));
    }
    return state;
  }

  /// Moves `state` up by `distance` lanes. The first lanes of `filling` take the room.
  operands shift(operands state, std::int64_t distance, const operands& filling) {
    for (std::size_t i = 0; i < types_.size(); ++i) {
      state[i] = shuffle(ir_, filling[i], state[i], [&](std::int64_t lane) {
        return lane < distance ? lane : lane_count + lane - distance;
      });
    }
    return state;
  }

  operands combine(const environment& around, operands earlier, const operands& later) {
    earlier.insert(earlier.end(), later.begin(), later.end());
    return combine_.apply(ir_, around, earlier);
  }

  operands combine_if(const operand& has_earlier, const environment& around,
                      const operands& earlier, const operands& later) {
    return ir_.choose(
        has_earlier, [&] { return combine(around, earlier, later); }, [&] { return later; });
  }

  /// In each lane, the total of the lanes up to it.
  operands scan_lanes(environment around, operands state) {
    for (std::int64_t distance = 1; distance < lane_count; distance *= 2) {
      const operand reached = compare_lanes("uge", integer(distance));
      around.mask = ir_.binary("and", around.mask, reached);
      const operands joined = combine(around, shift(state, distance, state), state);
      for (std::size_t i = 0; i < state.size(); ++i) {
        state[i] = ir_.select(reached, joined[i], state[i]);
      }
    }
    return state;
  }

  operand compare_lanes(std::string_view relation, const operand& number) {
    return ir_.let(vector_type(boolean), "icmp {} {}, {}", relation, lane_numbers(),
                   splat(ir_, i64, number).name);
  }

 private:
  ir_writer& ir_;
  dtypes types_;
  vector_function combine_;
};

/// Writes one row of a tile, with a `scan_progress` in registers.
class row_writer {
 public:
  row_writer(ir_writer& ir, const plan::step& planned, state_writer& states, tile_writer& tile)
      : ir_(ir),
        planned_(planned),
        ending_(*planned.ends_in<plan::scan>()),
        states_(states),
        tile_(tile),
        last_lane_(ir.binary("sub", tile.lanes(), integer(1))),
        targets_(ir.load("ptr", tile.states(), offsetof(scan_progress, targets))),
        capacity_(number(offsetof(scan_progress, capacity))),
        has_prefix_(is_set(number(offsetof(scan_progress, has_prefix)))),
        prefix_(states.load(field(offsetof(scan_progress, prefix)))),
        running_(ir.declare(states.load(field(offsetof(scan_progress, running))))),
        previous_(ir.declare(states.load(field(offsetof(scan_progress, previous))))),
        numbers_(ir.declare(operands{number(number_offsets[0]), number(number_offsets[1]),
                                     number(number_offsets[2])})) {}

  void write() {
    tile_.load_fixed_sources();
    ir_.count(integer(0), tile_.turns(), 1, [&](const operand& turn) { write_turn(turn); });

    states_.store_first_lane(field(offsetof(scan_progress, running)), ir_.get(running_));
    states_.store_first_lane(field(offsetof(scan_progress, previous)), ir_.get(previous_));
    const operands numbers = ir_.get(numbers_);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      ir_.store(numbers[i], tile_.states(), number_offsets[i]);
    }
  }

 private:
  static constexpr std::array number_offsets{offsetof(scan_progress, marked),
                                             offsetof(scan_progress, unmarked),
                                             offsetof(scan_progress, has_running)};

  operand field(std::size_t offset) { return ir_.advance(tile_.states(), integer(offset)); }
  operand number(std::size_t offset) { return ir_.load("i64", tile_.states(), offset); }
  operand is_set(const operand& flag) { return ir_.let("i1", "icmp ne {}, 0", flag); }

  void write_turn(const operand& turn) {
    const environment& around = tile_.around();
    tile_.prefetch_next_tile(turn);
    operands riders =
        vector_function(planned_.element).apply(ir_, around, tile_.load_sources(turn));
    operand marks = around.mask;
    if (ending_.has_marks()) {
      marks = ir_.binary("and", marks, riders.back());
      riders.pop_back();
    }
    const operands own(riders.begin(), riders.begin() + ending_.state_size());
    riders.erase(riders.begin(), riders.begin() + ending_.state_size());

    const operands numbers = ir_.get(numbers_);
    const operand has_running = is_set(numbers[2]);
    const operands in_block =
        states_.combine_if(has_running, around, ir_.get(running_), states_.scan_lanes(around, own));
    ir_.set(running_, last_of(in_block));

    const operand marked = count_lanes(ir_, marks);
    operand stores = ir_.let("i1", "icmp ne {}, null", targets_);
    if (ending_.stores == scan_output::kept) {
      const operand end = ir_.binary("add", numbers[0], marked);
      stores = ir_.binary("and", stores, ir_.let("i1", "icmp sle {}, {}", end, capacity_.name));
    }
    ir_.when(stores, [&] {
      store(finish(own, in_block, has_running, riders), marks, numbers[0], numbers[1]);
    });

    const operand unmarked = ir_.binary("sub", tile_.lanes(), marked);
    ir_.set(numbers_, operands{ir_.binary("add", numbers[0], marked),
                               ir_.binary("add", numbers[1], unmarked), integer(1)});
  }

  /// A lane that is known when compiling is reached without going through memory.
  operands last_of(const operands& state) {
    return ir_.choose(
        tile_.uses_all_lanes(), [&] { return states_.spread(state, integer(lane_count - 1)); },
        [&] { return states_.spread(state, last_lane_); });
  }

  operands finish(const operands& own, const operands& in_block, const operand& has_running,
                  const operands& riders) {
    operands arguments = states_.combine_if(has_prefix_, tile_.around(), prefix_, in_block);
    const operands previous = ir_.choose(
        ir_.binary("or", has_prefix_, has_running), [&] { return ir_.get(previous_); },
        [&] { return own; });
    const operands before = states_.shift(arguments, 1, previous);
    ir_.set(previous_, last_of(arguments));

    arguments.insert(arguments.end(), before.begin(), before.end());
    arguments.insert(arguments.end(), riders.begin(), riders.end());
    return vector_function(ending_.finish).apply(ir_, tile_.around(), arguments);
  }

  void store(const operands& results, const operand& marks, const operand& marked,
             const operand& unmarked) {
    if (ending_.stores == scan_output::every) {
      store_all(results, marked);
    } else if (ending_.stores == scan_output::last) {
      store_packed(results, states_.compare_lanes("eq", last_lane_), integer(0));
    } else {
      store_packed(results, marks, marked);
    }
    if (ending_.stores == scan_output::partition) {
      store_packed(results, ir_.binary("xor", marks, tile_.around().mask), unmarked);
    }
  }

  place place_of(std::size_t target, const operand& position) {
    const dtype type = planned_.targets[target].buffer.type();
    const operand first = ir_.load("ptr", targets_, target * word_bytes);
    return {type, spacing::contiguous, element_address(ir_, type, first, position)};
  }

  void store_all(const operands& results, const operand& position) {
    tile_.with_mask([&](const operand& mask) {
      for (std::size_t i = 0; i < results.size(); ++i) {
        store_vector(ir_, place_of(i, position), results[i], mask);
      }
      return operands();
    });
  }

  /// LLVM's compressing store branches on every lane where the processor has no instruction for
  /// it, and a whole vector would spill into another thread's part.
  void store_packed(const operands& results, const operand& chosen, const operand& position) {
    std::vector<place> places;
    places.reserve(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) places.push_back(place_of(i, position));
    for_each_lane(ir_, chosen, ending_.finish.result_types(), results,
                  [&](const operand& done, const operands& values) {
                    for (std::size_t i = 0; i < values.size(); ++i) {
                      const place& to = places[i];
                      ir_.store(values[i], element_address(ir_, to.type, to.address, done), 0);
                    }
                  });
  }

  ir_writer& ir_;
  const plan::step& planned_;
  const plan::scan& ending_;
  state_writer& states_;
  tile_writer& tile_;
  operand last_lane_;
  operand targets_;
  operand capacity_;
  operand has_prefix_;
  operands prefix_;
  variables running_;
  variables previous_;

  /// The fields at `number_offsets`.
  variables numbers_;
};

}  // namespace

void define_scan(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns) {
  state_writer states(ir, planned.ends_in<plan::scan>()->combine);
  ir.define(scan_name, {"ptr"}, [&](const operands& in) {
    tile_writer tile(ir, planned, patterns, in[0]);
    tile.for_each_row([&] { row_writer(ir, planned, states, tile).write(); });
  });
  ir.define(join_name, {"ptr", "ptr", "ptr"}, [&](const operands& in) {
    const tile_writer tile(ir, planned, {}, in[0]);
    const operands earlier = states.load(in[1]);
    states.store_first_lane(in[2], states.combine(tile.around(), earlier, states.load(in[2])));
  });
}

}  // namespace fusile::cpu
