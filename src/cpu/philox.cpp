#include "cpu/philox.hpp"

#include "cpu/vector_function.hpp"
#include "cpu/vectors.hpp"
#include "graph/arithmetic.hpp"
#include "math/philox.hpp"

namespace fusile::cpu {
namespace {

/// Word numbers wrap at 2^64, and so block numbers at 2^62.
constexpr std::int64_t last_block = UINT64_MAX / philox_block_words;

/// From four vectors a, b, c, d to a0 c0 a1 c1 ... b0 d0 b1 d1 ... Doing it twice gives
/// a0 b0 c0 d0 a1 ...
ir_values interleave_halves(ir_writer& ir, const ir_values& vectors) {
  ir_values mixed;
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const std::int64_t first_lane = i % 2 * lane_count / 2;
    mixed.push_back(shuffle(ir, vectors[i / 2], vectors[i / 2 + 2], [&](std::int64_t lane) {
      return first_lane + lane / 2 + lane % 2 * lane_count;
    }));
  }
  return mixed;
}

/// `math::philox_block` for the given block, then for the one `lane_count` further, and so on. The
/// rounds of one block wait on each other, so the blocks' instructions take turns.
graph::function philox_batch() {
  const graph::function block = math::philox_block();
  graph::builder code;
  const graph::values in = code.arguments(block.arguments);
  std::vector<graph::values> copies(philox_batch_blocks / lane_count);
  for (const graph::instruction& line : block.body) {
    for (std::size_t i = 0; i < copies.size(); ++i) {
      if (line.code == graph::op::argument) {
        const std::array arguments{in[0], in[1], (in[2] + i * lane_count) & last_block};
        copies[i].push_back(arguments[line.immediate]);
        continue;
      }
      graph::values inputs(graph::traits(line.code).arity);
      for (std::size_t k = 0; k < inputs.size(); ++k) inputs[k] = copies[i][line.operands[k]];
      copies[i].push_back(code.repeat(line, inputs));
    }
  }
  graph::values words;
  for (const graph::values& copy : copies) {
    for (const std::uint32_t result : block.results) words.push_back(copy[result]);
  }
  return code.finish(words);
}

graph::function philox_element(dtype type) {
  graph::builder code;
  const graph::values in = code.arguments(std::array{u64, u64, u64});
  const auto word = [&](graph::value position) {
    return cast(type, code.apply(graph::op::philox, u32, {in[0], in[1], position}));
  };
  const graph::value low = word(in[2]);
  return code.finish({type == u32 ? low : low | word(in[2] + 1) << 32});
}

}  // namespace

void define_philox(ir_writer& ir) {
  const vector_function batch_words(philox_batch());
  ir.define(philox_name, {"i64", "i64", "i64", "i64", "ptr"}, [&](const ir_values& in) {
    const ir_value blocks = ir.binary("mul", in[3], integer(philox_batch_blocks));
    ir.count(integer(0), blocks, philox_batch_blocks, [&](const ir_value& done) {
      const ir_value first = splat(ir, u64, ir.binary("add", in[2], done));
      const ir_values arguments{splat(ir, u64, in[0]), splat(ir, u64, in[1]),
                                ir.binary("add", first, lane_numbers())};
      const ir_values words = batch_words.apply(ir, {all_lanes()}, arguments);

      const ir_value block_bytes = integer(philox_block_words * size_of(u32));
      ir_value address = ir.advance(in[4], ir.binary("mul", done, block_bytes));
      for (auto next = words.begin(); next != words.end(); next += philox_block_words) {
        const ir_values by_word(next, next + philox_block_words);
        for (const ir_value& in_order : interleave_halves(ir, interleave_halves(ir, by_word))) {
          store_vector(ir, {u32, spacing::contiguous, address}, in_order, all_lanes());
          address = ir.advance(address, integer(lane_count * size_of(u32)));
        }
      }
    });
  });
}

ir_value philox_elements(ir_writer& ir, dtype type, const ir_value& seed, const ir_value& stream,
                         const ir_value& positions) {
  const ir_values arguments{splat(ir, u64, seed), splat(ir, u64, stream), positions};
  return vector_function(philox_element(type)).apply(ir, {all_lanes()}, arguments).front();
}

}  // namespace fusile::cpu
