#pragma once

#include <span>

#include "cpu/vector_function.hpp"
#include "cpu/vectors.hpp"
#include "plan/step.hpp"

namespace fusile::cpu {

/// Loads a step's scalars and tables from `constants`, which is as in `tile`.
environment load_environment(ir_writer& ir, const plan::step& planned, const operand& mask,
                             const operand& constants);

/// Writes the parts of a function that takes a `tile`: its rows, its loads and its stores.
class tile_writer {
 public:
  /// `patterns` has one entry for each source of `planned`, then one for each target.
  tile_writer(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns,
              const operand& tile_address);

  const environment& around() const { return around_; }
  const operand& turns() const { return turns_; }
  const operand& lanes() const { return lanes_; }
  const operand& uses_all_lanes() const { return uses_all_lanes_; }

  /// The current row's vector of states, and the bytes to it from the first row's.
  const operand& states() const { return states_; }
  const operand& states_offset() const { return states_offset_; }

  /// Writes the loop over the rows. The functions below are for use inside it.
  void for_each_row(const std::function<void()>& write_row);

  /// Loads the sources that are the same on every turn. It must come before `load_sources`.
  void load_fixed_sources();

  /// One vector from each source.
  operands load_sources(const operand& turn);

  /// Asks the cache for what lies one row's length after `turn`, where the next tile usually
  /// starts: in the sources, and in a map's targets. A fold down the columns of a matrix takes two
  /// or three times as long without, and a copy a third longer.
  void prefetch_next_tile(const operand& turn);

  void store_targets(const operand& turn, const operands& results);

  /// The lanes in use, at each of `places`.
  operands load(const std::vector<place>& places);

  /// Masked accesses are slow on most processors, so they are written a second time without a mask.
  /// The arithmetic between them is written once, which halves the time to compile.
  operands with_mask(const std::function<operands(const operand&)>& write_accesses);

 private:
  /// A `walk`, in registers.
  struct cursor {
    pattern known;
    operand start;
    operand row_stride;
    operand turn_stride;
    operand lane_offsets;
    operand philox_seed;
    operand philox_stream;
    operand row_start;
  };

  operand position(const cursor& walked, const operand& turn);
  place place_of(const cursor& walked, dtype type, const operand& turn);
  operand generate(std::size_t source, const operand& turn);
  void load_into(operands& vectors, bool fixed, const operand& turn);

  ir_writer& ir_;
  const plan::step& planned_;
  operand tile_;
  operand turns_;
  operand lanes_;
  operand uses_all_lanes_;
  environment around_;
  std::vector<cursor> cursors_;
  operand states_;
  operand states_offset_;

  /// The current row's vector from each source that is fixed.
  operands fixed_sources_;
};

}  // namespace fusile::cpu
