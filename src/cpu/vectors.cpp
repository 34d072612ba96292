#include "cpu/vectors.hpp"

#include <fmt/ranges.h>

namespace fusile::cpu {
namespace {

std::string scalar_type(dtype type) {
  if (type == f32) return "float";
  if (type == f64) return "double";
  return fmt::format("i{}", type == boolean ? 1 : 8 * size_of(type));
}

std::string vector_of(std::string_view element, std::int64_t lanes = lane_count) {
  return lanes == 1 ? std::string(element) : fmt::format("<{} x {}>", lanes, element);
}

dtype stored_type(dtype type) { return type == boolean ? u8 : type; }

ir_value constant_vector(std::string_view element,
                         const std::function<std::int64_t(std::int64_t)>& lane_value) {
  std::vector<std::string> lanes(lane_count);
  for (std::int64_t lane = 0; lane < lane_count; ++lane) {
    lanes[lane] = fmt::format("{} {}", element, lane_value(lane));
  }
  return {vector_of(element), fmt::format("<{}>", fmt::join(lanes, ", "))};
}

ir_value repeat_scalar(ir_writer& ir, const ir_value& value) {
  if (ir.lanes() == 1) return value;
  const std::string type = vector_of(value.type);
  const ir_value first = ir.let(type, "insertelement {} poison, {}, i32 0", type, value);
  return ir.let(type, "shufflevector {}, {} poison, {} zeroinitializer", first, type,
                vector_of("i32"));
}

bool is_all(const ir_value& mask) { return mask.name == all_lanes().name; }

ir_value reverse(ir_writer& ir, const ir_value& value) {
  if (is_all(value)) return value;
  return shuffle(ir, value, value, [](std::int64_t lane) { return lane_count - 1 - lane; });
}

/// The memory of reversed lanes, from its low end.
place forwards(ir_writer& ir, const place& reversed) {
  const ir_value back = integer((1 - lane_count) * size_of(reversed.type));
  return {reversed.type, spacing::contiguous, ir.advance(reversed.address, back)};
}

ir_value lane_addresses(ir_writer& ir, const place& at) {
  return ir.let(vector_of("ptr"), "getelementptr i8, {}, {}", at.address, at.offsets);
}

ir_value alignment(dtype type) { return {"i32", std::to_string(size_of(type))}; }

dtype bits_type(dtype type) { return is_float(type) ? integer_type(size_of(type), false) : type; }

/// One bit for each lane, in an i64.
ir_value mask_bits(ir_writer& ir, const ir_value& mask) {
  return ir.convert("zext", ir.convert("bitcast", mask, fmt::format("i{}", lane_count)), "i64");
}

}  // namespace

std::string vector_type(dtype type, std::int64_t lanes) {
  return vector_of(scalar_type(type), lanes);
}

std::string intrinsic_suffix(dtype type, std::int64_t lanes) {
  const bool is_native_float = type == f32 || type == f64;
  const std::string element = fmt::format("{}{}", is_native_float ? 'f' : 'i', 8 * size_of(type));
  return lanes == 1 ? element : fmt::format("v{}{}", lanes, element);
}

ir_value all_lanes() {
  // Never destroyed, as the destructor of a user's static object may still compile kernels.
  static const ir_value& mask =
      *new ir_value(constant_vector("i1", [](std::int64_t) { return 1; }));
  return mask;
}

ir_value first_lanes(ir_writer& ir, const ir_value& count) {
  const ir_value numbers = constant_vector("i32", std::identity());
  return ir.let(vector_type(boolean), "icmp ult {}, {}", numbers, splat(ir, u32, count).name);
}

ir_value count_lanes(ir_writer& ir, const ir_value& mask) {
  return ir.call_intrinsic("i64", "ctpop.i64", {mask_bits(ir, mask)});
}

ir_value lane_numbers() { return constant_vector("i64", std::identity()); }

ir_value splat(ir_writer& ir, dtype type, const ir_value& bits) {
  const ir_value narrowed = ir.convert("trunc", bits, scalar_type(bits_type(type)));
  return repeat_scalar(ir, ir.convert("bitcast", narrowed, scalar_type(type)));
}

ir_value lane_bits(ir_writer& ir, dtype type, const ir_value& vector, const ir_value& lane) {
  const ir_value value = ir.let(scalar_type(type), "extractelement {}, {}", vector, lane);
  return ir.convert("zext", ir.convert("bitcast", value, scalar_type(bits_type(type))), "i64");
}

void for_each_lane(ir_writer& ir, const ir_value& mask, std::span<const dtype> types,
                   const ir_values& vectors,
                   const std::function<void(const ir_value&, const ir_values&)>& write_body) {
  // `extractelement` would put each vector on the stack again for every lane.
  ir_values stored;
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    stored.push_back(ir.convert("zext", vectors[i], vector_type(stored_type(types[i]))));
  }
  const variables on_stack = ir.declare(stored);

  const variables remaining = ir.declare(ir_values{mask_bits(ir, mask)});
  ir.count(integer(0), count_lanes(ir, mask), 1, [&](const ir_value& done) {
    const ir_value bits = ir.get(remaining).front();
    const ir_value lane = ir.call_intrinsic("i64", "cttz.i64", {bits, {"i1", "true"}});
    ir.set(remaining, ir_values{ir.binary("and", bits, ir.binary("sub", bits, integer(1)))});
    ir_values values;
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      const ir_value address = element_address(ir, types[i], on_stack.slots[i], lane);
      values.push_back(ir.load(scalar_type(stored_type(types[i])), address, 0));
    }
    write_body(done, values);
  });
}

ir_value shuffle(ir_writer& ir, const ir_value& a, const ir_value& b,
                 const std::function<std::int64_t(std::int64_t)>& pick) {
  return ir.let(a.type, "shufflevector {}, {}, {}", a, b, constant_vector("i32", pick));
}

ir_value element_address(ir_writer& ir, dtype type, const ir_value& first, const ir_value& index) {
  return ir.let("ptr", "getelementptr {}, {}, {}", scalar_type(stored_type(type)), first, index);
}

ir_value load_vector(ir_writer& ir, const place& from, const ir_value& mask) {
  const std::string type = vector_type(from.type, ir.lanes());
  if (from.type == boolean) {
    const ir_value bytes = load_vector(ir, {u8, from.lanes, from.address, from.offsets}, mask);
    return ir.let(type, "icmp ne {}, zeroinitializer", bytes);
  }
  const std::string suffix = intrinsic_suffix(from.type);
  const ir_value zeros{type, "zeroinitializer"};
  switch (from.lanes) {
    case spacing::broadcast:
      return repeat_scalar(ir, ir.load(scalar_type(from.type), from.address, 0));
    case spacing::reversed: {
      const place low_end = forwards(ir, from);
      return reverse(ir, load_vector(ir, low_end, reverse(ir, mask)));
    }
    case spacing::strided:
      return ir.call_intrinsic(type, fmt::format("masked.gather.{}.v{}p0", suffix, lane_count),
                               {lane_addresses(ir, from), alignment(from.type), mask, zeros});
    case spacing::contiguous: break;
  }
  if (is_all(mask)) return ir.load(type, from.address, 0);
  return ir.call_intrinsic(type, fmt::format("masked.load.{}.p0", suffix),
                           {from.address, alignment(from.type), mask, zeros});
}

void store_vector(ir_writer& ir, const place& to, const ir_value& value, const ir_value& mask) {
  const dtype type = stored_type(to.type);
  const ir_value stored = ir.convert("zext", value, vector_type(type));
  if (to.lanes == spacing::reversed) {
    const place low_end = forwards(ir, to);
    const ir_value backwards = reverse(ir, stored);
    store_vector(ir, low_end, backwards, reverse(ir, mask));
  } else if (to.lanes != spacing::contiguous) {
    ir.call_intrinsic("void",
                      fmt::format("masked.scatter.{}.v{}p0", intrinsic_suffix(type), lane_count),
                      {stored, lane_addresses(ir, to), alignment(type), mask});
  } else if (is_all(mask)) {
    ir.store(stored, to.address, 0);
  } else {
    ir.call_intrinsic("void", fmt::format("masked.store.{}.p0", intrinsic_suffix(type)),
                      {stored, to.address, alignment(type), mask});
  }
}

void prefetch(ir_writer& ir, const place& from) {
  const ir_value for_reading{"i32", "0"};
  const ir_value into_level_2{"i32", "2"};
  const ir_value as_data{"i32", "1"};
  ir.call_intrinsic("void", "prefetch.p0", {from.address, for_reading, into_level_2, as_data});
}

}  // namespace fusile::cpu
