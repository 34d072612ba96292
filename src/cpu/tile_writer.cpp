#include "cpu/tile_writer.hpp"

#include "cpu/philox.hpp"

namespace fusile::cpu {

environment load_environment(ir_writer& ir, const plan::step& planned, const ir_value& mask,
                             const ir_value& constants) {
  environment around{mask};
  for (std::size_t i = 0; i < planned.scalars.size() + planned.tables.size(); ++i) {
    const bool is_scalar = i < planned.scalars.size();
    (is_scalar ? around.parameters : around.tables)
        .push_back(ir.load(is_scalar ? "i64" : "ptr", constants, i * sizeof(std::uint64_t)));
  }
  return around;
}

tile_writer::tile_writer(ir_writer& ir, const plan::step& planned,
                         std::span<const pattern> patterns, const ir_value& tile_address)
    : ir_(ir), planned_(planned), tile_(tile_address), fixed_sources_(planned.sources.size()) {
  turns_ = ir.load("i64", tile_, offsetof(tile, turns));
  lanes_ = ir.load("i64", tile_, offsetof(tile, lanes));
  uses_all_lanes_ = ir.let("i1", "icmp eq {}, {}", lanes_, lane_count);
  const ir_value constants = ir.load("ptr", tile_, offsetof(tile, constants));
  around_ = load_environment(ir, planned, first_lanes(ir, lanes_), constants);

  const ir_value starts = ir.load("ptr", tile_, offsetof(tile, starts));
  const ir_value walks = ir.load("ptr", tile_, offsetof(tile, walks));
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    const ir_value walked = ir.advance(walks, integer(i * sizeof(walk)));
    cursors_.push_back({
        .known = patterns[i],
        .start = ir.load("i64", starts, i * sizeof(std::uint64_t)),
        .row_stride = ir.load("i64", walked, offsetof(walk, row_stride)),
        .turn_stride = ir.load("i64", walked, offsetof(walk, turn_stride)),
        .lane_offsets = ir.load(vector_type(i64), walked, offsetof(walk, lane_offsets)),
        .philox_seed = ir.load("i64", walked, offsetof(walk, philox_seed)),
        .philox_stream = ir.load("i64", walked, offsetof(walk, philox_stream)),
    });
  }
}

void tile_writer::for_each_row(const std::function<void()>& write_row) {
  const ir_value first_states = ir_.load("ptr", tile_, offsetof(tile, states));
  const ir_value state_stride = ir_.load("i64", tile_, offsetof(tile, state_stride));
  ir_.count(integer(0), ir_.load("i64", tile_, offsetof(tile, rows)), 1, [&](const ir_value& row) {
    states_offset_ = ir_.binary("mul", row, state_stride);
    states_ = ir_.advance(first_states, states_offset_);
    for (cursor& walked : cursors_) {
      walked.row_start = ir_.binary("add", walked.start, ir_.binary("mul", row, walked.row_stride));
    }
    write_row();
  });
}

void tile_writer::load_fixed_sources() { load_into(fixed_sources_, true, integer(0)); }

ir_values tile_writer::load_sources(const ir_value& turn) {
  ir_values vectors = fixed_sources_;
  load_into(vectors, false, turn);
  return vectors;
}

void tile_writer::prefetch_next_tile(const ir_value& turn) {
  const ir_value later = ir_.binary("add", turn, turns_);
  const std::size_t accesses =
      planned_.get<plan::map>() != nullptr ? cursors_.size() : planned_.sources.size();
  for (const cursor& walked : std::span(cursors_).first(accesses)) {
    if (walked.known.lanes != spacing::contiguous || walked.known.is_fixed) continue;
    prefetch(ir_, place_of(walked, u8, later));
  }
}

void tile_writer::store_targets(const ir_value& turn, const ir_values& results) {
  store_targets(ir_values{turn}, {&results, 1});
}

void tile_writer::store_targets(const ir_values& turns, std::span<const ir_values> results) {
  with_mask([&](const ir_value& mask) {
    for (std::size_t turn = 0; turn < turns.size(); ++turn) {
      for (std::size_t i = 0; i < results[turn].size(); ++i) {
        const cursor& walked = cursors_[planned_.sources.size() + i];
        store_vector(ir_, place_of(walked, planned_.targets[i].buffer.type, turns[turn]),
                     results[turn][i], mask);
      }
    }
    return ir_values();
  });
}

ir_values tile_writer::load(const std::vector<place>& places) {
  if (places.empty()) return {};
  return with_mask([&](const ir_value& mask) {
    ir_values vectors;
    for (const place& from : places) vectors.push_back(load_vector(ir_, from, mask));
    return vectors;
  });
}

ir_value tile_writer::position(const cursor& walked, const ir_value& turn) {
  return ir_.binary("add", walked.row_start, ir_.binary("mul", turn, walked.turn_stride));
}

place tile_writer::place_of(const cursor& walked, dtype type, const ir_value& turn) {
  const ir_value address = ir_.convert("inttoptr", position(walked, turn), "ptr");
  return {type, walked.known.lanes, address, walked.lane_offsets};
}

ir_value tile_writer::generate(std::size_t source, const ir_value& turn) {
  const cursor& walked = cursors_[source];
  ir_value positions =
      ir_.binary("add", splat(ir_, i64, position(walked, turn)), walked.lane_offsets);
  if (planned_.sources[source].from == plan::source::kind::counter) return positions;
  return philox_elements(ir_, planned_.sources[source].type, walked.philox_seed,
                         walked.philox_stream, positions);
}

/// Fills in the vectors of the sources that are fixed, or of those that are not.
void tile_writer::load_into(ir_values& vectors, bool fixed, const ir_value& turn) {
  std::vector<place> places;
  std::vector<std::size_t> in_memory;
  for (std::size_t source = 0; source < vectors.size(); ++source) {
    const cursor& walked = cursors_[source];
    if (walked.known.is_fixed != fixed) continue;
    if (walked.known.in_memory) {
      places.push_back(place_of(walked, planned_.sources[source].type, turn));
      in_memory.push_back(source);
    } else {
      vectors[source] = generate(source, turn);
    }
  }
  const ir_values loaded = load(places);
  for (std::size_t i = 0; i < loaded.size(); ++i) vectors[in_memory[i]] = loaded[i];
}

ir_values tile_writer::with_mask(const std::function<ir_values(const ir_value&)>& write_accesses) {
  return ir_.choose(
      uses_all_lanes_, [&] { return write_accesses(all_lanes()); },
      [&] { return write_accesses(around_.mask); });
}

}  // namespace fusile::cpu
