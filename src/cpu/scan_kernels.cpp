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
  ir_values load(const ir_value& words) {
    ir_values state;
    for (std::size_t i = 0; i < types_.size(); ++i) {
      state.push_back(splat(ir_, types_[i], ir_.load("i64", words, i * word_bytes)));
    }
    return state;
  }

  void store_first_lane(const ir_value& words, const ir_values& state) {
    for (std::size_t i = 0; i < types_.size(); ++i) {
      ir_.store(lane_bits(ir_, types_[i], state[i], integer(0)), words, i * word_bytes);
    }
  }

  /// One lane's state, in every lane.
  ir_values spread(ir_values state, const ir_value& lane) {
    for (std::size_t i = 0; i < types_.size(); ++i) {
      state[i] = splat(ir_, types_[i], lane_bits(ir_, types_[i], state[i], lane));
    }
    return state;
  }

  /// Moves `state` up by `distance` lanes. The first lanes of `filling` take the room.
  ir_values shift(ir_values state, std::int64_t distance, const ir_values& filling) {
    for (std::size_t i = 0; i < types_.size(); ++i) {
      state[i] = shuffle(ir_, filling[i], state[i], [&](std::int64_t lane) {
        return lane < distance ? lane : lane_count + lane - distance;
      });
    }
    return state;
  }

  ir_values combine(const environment& around, ir_values earlier, const ir_values& later) {
    earlier.insert(earlier.end(), later.begin(), later.end());
    return combine_.apply(ir_, around, earlier);
  }

  ir_values combine_if(const ir_value& has_earlier, const environment& around,
                       const ir_values& earlier, const ir_values& later) {
    return ir_.choose(
        has_earlier, [&] { return combine(around, earlier, later); }, [&] { return later; });
  }

  /// In each lane, the total of the lanes up to it.
  ir_values scan_lanes(environment around, ir_values state) {
    for (std::int64_t distance = 1; distance < lane_count; distance *= 2) {
      const ir_value reached = compare_lanes("uge", integer(distance));
      around.mask = ir_.binary("and", around.mask, reached);
      const ir_values joined = combine(around, shift(state, distance, state), state);
      for (std::size_t i = 0; i < state.size(); ++i) {
        state[i] = ir_.select(reached, joined[i], state[i]);
      }
    }
    return state;
  }

  ir_value compare_lanes(std::string_view relation, const ir_value& number) {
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
        kind_(*planned.get<plan::scan>()),
        states_(states),
        tile_(tile),
        last_lane_(ir.binary("sub", tile.lanes(), integer(1))),
        targets_(ir.load("ptr", tile.states(), offsetof(scan_progress, targets))),
        capacity_(number(offsetof(scan_progress, capacity))),
        has_prefix_(is_set(number(offsetof(scan_progress, has_prefix)))),
        prefix_(states.load(field(offsetof(scan_progress, prefix)))),
        running_(ir.declare(states.load(field(offsetof(scan_progress, running))))),
        previous_(ir.declare(states.load(field(offsetof(scan_progress, previous))))),
        numbers_(ir.declare(ir_values{number(number_offsets[0]), number(number_offsets[1]),
                                      number(number_offsets[2])})) {}

  void write() {
    tile_.load_fixed_sources();
    ir_.count(integer(0), tile_.turns(), 1, [&](const ir_value& turn) { write_turn(turn); });

    states_.store_first_lane(field(offsetof(scan_progress, running)), ir_.get(running_));
    states_.store_first_lane(field(offsetof(scan_progress, previous)), ir_.get(previous_));
    const ir_values numbers = ir_.get(numbers_);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      ir_.store(numbers[i], tile_.states(), number_offsets[i]);
    }
  }

 private:
  static constexpr std::array number_offsets{offsetof(scan_progress, flagged),
                                             offsetof(scan_progress, unflagged),
                                             offsetof(scan_progress, has_running)};

  ir_value field(std::size_t offset) { return ir_.advance(tile_.states(), integer(offset)); }
  ir_value number(std::size_t offset) { return ir_.load("i64", tile_.states(), offset); }
  ir_value is_set(const ir_value& flag) { return ir_.let("i1", "icmp ne {}, 0", flag); }

  void write_turn(const ir_value& turn) {
    const environment& around = tile_.around();
    tile_.prefetch_next_tile(turn);
    ir_values payload =
        vector_function(planned_.element).apply(ir_, around, tile_.load_sources(turn));
    ir_value flags = around.mask;
    if (kind_.has_flags()) {
      flags = ir_.binary("and", flags, payload.back());
      payload.pop_back();
    }
    const ir_values own(payload.begin(), payload.begin() + kind_.state_size());
    payload.erase(payload.begin(), payload.begin() + kind_.state_size());

    const ir_values numbers = ir_.get(numbers_);
    const ir_value has_running = is_set(numbers[2]);
    const ir_values in_block =
        states_.combine_if(has_running, around, ir_.get(running_), states_.scan_lanes(around, own));
    ir_.set(running_, last_of(in_block));

    const ir_value flagged = count_lanes(ir_, flags);
    ir_value stores = ir_.let("i1", "icmp ne {}, null", targets_);
    if (kind_.stores == scan_output::kept) {
      const ir_value end = ir_.binary("add", numbers[0], flagged);
      stores = ir_.binary("and", stores, ir_.let("i1", "icmp sle {}, {}", end, capacity_.name));
    }
    ir_.when(stores, [&] {
      store(finish(own, in_block, has_running, payload), flags, numbers[0], numbers[1]);
    });

    const ir_value unflagged = ir_.binary("sub", tile_.lanes(), flagged);
    ir_.set(numbers_, ir_values{ir_.binary("add", numbers[0], flagged),
                                ir_.binary("add", numbers[1], unflagged), integer(1)});
  }

  /// A lane that is known when compiling is reached without going through memory.
  ir_values last_of(const ir_values& state) {
    return ir_.choose(
        tile_.uses_all_lanes(), [&] { return states_.spread(state, integer(lane_count - 1)); },
        [&] { return states_.spread(state, last_lane_); });
  }

  ir_values finish(const ir_values& own, const ir_values& in_block, const ir_value& has_running,
                   const ir_values& payload) {
    ir_values arguments = states_.combine_if(has_prefix_, tile_.around(), prefix_, in_block);
    const ir_values previous = ir_.choose(
        ir_.binary("or", has_prefix_, has_running), [&] { return ir_.get(previous_); },
        [&] { return own; });
    const ir_values before = states_.shift(arguments, 1, previous);
    ir_.set(previous_, last_of(arguments));

    arguments.insert(arguments.end(), before.begin(), before.end());
    arguments.insert(arguments.end(), payload.begin(), payload.end());
    return vector_function(kind_.finish).apply(ir_, tile_.around(), arguments);
  }

  void store(const ir_values& results, const ir_value& flags, const ir_value& flagged,
             const ir_value& unflagged) {
    if (kind_.stores == scan_output::every) {
      store_all(results, flagged);
    } else if (kind_.stores == scan_output::last) {
      store_packed(results, states_.compare_lanes("eq", last_lane_), integer(0));
    } else {
      store_packed(results, flags, flagged);
    }
    if (kind_.stores == scan_output::partition) {
      store_packed(results, ir_.binary("xor", flags, tile_.around().mask), unflagged);
    }
  }

  place place_of(std::size_t target, const ir_value& position) {
    const dtype type = planned_.targets[target].buffer.type;
    const ir_value first = ir_.load("ptr", targets_, target * word_bytes);
    return {type, spacing::contiguous, element_address(ir_, type, first, position)};
  }

  void store_all(const ir_values& results, const ir_value& position) {
    tile_.with_mask([&](const ir_value& mask) {
      for (std::size_t i = 0; i < results.size(); ++i) {
        store_vector(ir_, place_of(i, position), results[i], mask);
      }
      return ir_values();
    });
  }

  /// LLVM's compressing store branches on every lane where the processor has no instruction for
  /// it, and a whole vector would spill into another thread's part.
  void store_packed(const ir_values& results, const ir_value& chosen, const ir_value& position) {
    std::vector<place> places;
    places.reserve(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) places.push_back(place_of(i, position));
    for_each_lane(ir_, chosen, kind_.finish.result_types(), results,
                  [&](const ir_value& done, const ir_values& values) {
                    for (std::size_t i = 0; i < values.size(); ++i) {
                      const place& to = places[i];
                      ir_.store(values[i], element_address(ir_, to.type, to.address, done), 0);
                    }
                  });
  }

  ir_writer& ir_;
  const plan::step& planned_;
  const plan::scan& kind_;
  state_writer& states_;
  tile_writer& tile_;
  ir_value last_lane_;
  ir_value targets_;
  ir_value capacity_;
  ir_value has_prefix_;
  ir_values prefix_;
  variables running_;
  variables previous_;

  /// The fields at `number_offsets`.
  variables numbers_;
};

}  // namespace

void define_scan(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns) {
  state_writer states(ir, planned.get<plan::scan>()->combine);
  ir.define(scan_name, {"ptr"}, [&](const ir_values& in) {
    tile_writer tile(ir, planned, patterns, in[0]);
    tile.for_each_row([&] { row_writer(ir, planned, states, tile).write(); });
  });
  ir.define(join_name, {"ptr", "ptr", "ptr"}, [&](const ir_values& in) {
    const tile_writer tile(ir, planned, {}, in[0]);
    const ir_values earlier = states.load(in[1]);
    states.store_first_lane(in[2], states.combine(tile.around(), earlier, states.load(in[2])));
  });
}

}  // namespace fusile::cpu
