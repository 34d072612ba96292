#pragma once

#include <span>

#include "cpu/vector_function.hpp"
#include "cpu/vectors.hpp"
#include "plan/step.hpp"

namespace fusile::cpu {

/// Loads a step's scalars and tables from `constants`, which is as in `tile`.
environment load_environment(ir_writer& ir, const plan::step& planned, const ir_value& mask,
                             const ir_value& constants);

/// Writes the parts of a function that takes a `tile`: its rows, its loads and its stores.
class tile_writer {
 public:
  /// `patterns` has one entry for each source of `planned`, then one for each target.
  tile_writer(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns,
              const ir_value& tile_address);

  const environment& around() const { return around_; }
  const ir_value& turns() const { return turns_; }
  const ir_value& lanes() const { return lanes_; }
  const ir_value& uses_all_lanes() const { return uses_all_lanes_; }

  /// The current row's vector of states, and the bytes to it from the first row's.
  const ir_value& states() const { return states_; }
  const ir_value& states_offset() const { return states_offset_; }

  /// Writes the loop over the rows. The functions below are for use inside it.
  void for_each_row(const std::function<void()>& write_row);

  /// Loads the sources that are the same on every turn. It must come before `load_sources`.
  void load_fixed_sources();

  /// One vector from each source.
  ir_values load_sources(const ir_value& turn);

  /// Asks the cache for what lies one row's length after `turn`, where the next tile usually
  /// starts: in the sources, and in a map's targets. A fold down the columns of a matrix takes two
  /// or three times as long without, and a copy a third longer.
  void prefetch_next_tile(const ir_value& turn);

  void store_targets(const ir_value& turn, const ir_values& results);

  /// For several turns in one block. Apart, LLVM would move each one's arithmetic to its stores.
  void store_targets(const ir_values& turns, std::span<const ir_values> results);

  /// The lanes in use, at each of `places`.
  ir_values load(const std::vector<place>& places);

  /// Masked accesses are slow on most processors, so they are written a second time without a mask.
  /// The arithmetic between them is written once, which halves the time to compile.
  ir_values with_mask(const std::function<ir_values(const ir_value&)>& write_accesses);

 private:
  /// A `walk`, in registers.
  struct cursor {
    pattern known;
    ir_value start;
    ir_value row_stride;
    ir_value turn_stride;
    ir_value lane_offsets;
    ir_value philox_seed;
    ir_value philox_stream;
    ir_value row_start;
  };

  ir_value position(const cursor& walked, const ir_value& turn);
  place place_of(const cursor& walked, dtype type, const ir_value& turn);
  ir_value generate(std::size_t source, const ir_value& turn);
  void load_into(ir_values& vectors, bool fixed, const ir_value& turn);

  ir_writer& ir_;
  const plan::step& planned_;
  ir_value tile_;
  ir_value turns_;
  ir_value lanes_;
  ir_value uses_all_lanes_;
  environment around_;
  std::vector<cursor> cursors_;
  ir_value states_;
  ir_value states_offset_;

  /// The current row's vector from each source that is fixed.
  ir_values fixed_sources_;
};

}  // namespace fusile::cpu
