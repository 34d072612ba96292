#pragma once

#include <fusile/dtype.hpp>

#include "cpu/ir_writer.hpp"
#include "cpu/tile.hpp"

// Vectors of `lane_count` elements in LLVM IR, and their loads and stores. An f16 is held as its
// bits. A boolean is one bit in a register and one byte in memory.
namespace fusile::cpu {

std::string vector_type(dtype type, std::int64_t lanes = lane_count);

/// How the name of an intrinsic spells `vector_type(type)`.
std::string intrinsic_suffix(dtype type, std::int64_t lanes = lane_count);

/// The mask of all lanes.
ir_value all_lanes();

/// The mask of the lanes below the i64 `count`.
ir_value first_lanes(ir_writer& ir, const ir_value& count);

/// How many lanes a mask has, as an i64.
ir_value count_lanes(ir_writer& ir, const ir_value& mask);

/// The i64 vector 0, 1, 2, ...
ir_value lane_numbers();

/// In every lane, the `type` whose representation is the low bits of the i64 `bits`.
ir_value splat(ir_writer& ir, dtype type, const ir_value& bits);

/// The representation of one lane, as an i64.
ir_value lane_bits(ir_writer& ir, dtype type, const ir_value& vector, const ir_value& lane);

/// A loop over the lanes of `mask`, in order. `write_body` gets the number of lanes done so far,
/// and the lane's value in each vector, as it would lie in memory.
void for_each_lane(ir_writer& ir, const ir_value& mask, std::span<const dtype> types,
                   const ir_values& vectors,
                   const std::function<void(const ir_value& done, const ir_values&)>& write_body);

/// Lane `i` of the result is lane `pick(i)` of `a` followed by `b`.
ir_value shuffle(ir_writer& ir, const ir_value& a, const ir_value& b,
                 const std::function<std::int64_t(std::int64_t)>& pick);

ir_value element_address(ir_writer& ir, dtype type, const ir_value& first, const ir_value& index);

/// Where the lanes of a vector lie.
struct place {
  dtype type = f32;
  spacing lanes = spacing::contiguous;

  /// The address of lane 0. If the lanes are strided, `offsets` holds the bytes from it to each.
  ir_value address;
  ir_value offsets;
};

/// Lanes outside `mask` touch no memory. Lane 0 of a broadcast is read whatever the mask.
ir_value load_vector(ir_writer& ir, const place& from, const ir_value& mask);
void store_vector(ir_writer& ir, const place& to, const ir_value& value, const ir_value& mask);

/// Asks the cache for lane 0 of `from`, which need not exist.
void prefetch(ir_writer& ir, const place& from);

}  // namespace fusile::cpu
