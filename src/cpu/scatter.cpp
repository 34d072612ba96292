#include "cpu/scatter.hpp"

#include <algorithm>

#include "cpu/tile_writer.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

using graph::scatter_mode;

/// A `tile_function`, whose `tile::states` points to a `destination`.
constexpr std::string_view scatter_name = "scatter";

struct destination {
  void* first;
  std::int64_t length;

  /// Whether other threads add to it too.
  std::int64_t is_shared;
};

/// Threads that add to a few counters take the cache lines from each other on every element. So
/// each has a copy of a target up to this long, if the copies are small beside the sources.
constexpr std::int64_t longest_copied_target = 1 << 16;
constexpr std::int64_t elements_per_copied_counter = 16;

void write_update(ir_writer& ir, scatter_mode mode, const operand& is_shared,
                  const operand& address, const operand& value) {
  if (mode == scatter_mode::assign) {
    ir.store(value, address, 0);
    return;
  }
  const bool adds = mode == scatter_mode::add;
  const auto atomically = [&] {
    ir.let(value.type, "atomicrmw {} {}, {} monotonic", adds ? "add" : "umax", address, value);
    return operands();
  };
  ir.choose(is_shared, atomically, [&] {
    const operand old = ir.load(value.type, address, 0);
    ir.store(adds ? ir.binary("add", old, value) : ir.call(old.type, "umax.i32", {old, value}),
             address, 0);
    return operands();
  });
}

void define_scatter(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns) {
  const vector_function element(planned.element);
  const dtypes types = planned.element.result_types();
  ir.define(scatter_name, {"ptr"}, [&](const operands& in) {
    tile_writer tile(ir, planned, patterns, in[0]);
    tile.for_each_row([&] {
      const operand first = ir.load("ptr", tile.states(), offsetof(destination, first));
      const operand length =
          splat(ir, i64, ir.load("i64", tile.states(), offsetof(destination, length)));
      const operand is_shared = ir.let(
          "i1", "icmp ne {}, 0", ir.load("i64", tile.states(), offsetof(destination, is_shared)));
      const auto update = [&](const operand& /*done*/, const operands& lane) {
        write_update(ir, planned.ends_in<plan::scatter>()->mode, is_shared,
                     element_address(ir, types[1], first, lane[0]), lane[1]);
      };

      tile.load_fixed_sources();
      ir.count(integer(0), tile.turns(), 1, [&](const operand& turn) {
        const operands results = element.apply(ir, tile.around(), tile.load_sources(turn));
        const operand in_range =
            ir.let(vector_type(boolean), "icmp ult {}, {}", results[0], length.name);
        for_each_lane(ir, ir.binary("and", in_range, tile.around().mask), types, results, update);
      });
    });
  });
}

/// Adds the counters of one thread to the target. Zero changes nothing in either mode.
void merge_copy(scatter_mode mode, const std::uint32_t* copy, std::span<std::uint32_t> target) {
  for (std::uint32_t& counter : target) {
    counter = mode == scatter_mode::add ? counter + *copy : std::max(counter, *copy);
    ++copy;
  }
}

}  // namespace

void run_scatter(const launch& work) {
  const tiling cut(work.planned);
  tile_runner tiles(work.planned, work.buffers, cut);
  const auto scatter = work.compile(tiles, define_scatter).function<tile_function>(scatter_name);
  const auto run_tile = [&](std::int64_t number, destination to) {
    tiles.run(scatter, number, reinterpret_cast<std::byte*>(&to));
  };

  const scatter_mode mode = work.planned.ends_in<plan::scatter>()->mode;
  auto* const target = reinterpret_cast<std::uint32_t*>(work.buffers.targets.front());
  const std::int64_t length = work.planned.targets.front().buffer.elements();
  const std::int64_t shares =
      std::clamp<std::int64_t>(cut.groups() / cut.tiles_per_task(), 1, runtime::thread_count());
  const std::int64_t pitch = divide_up(length, lane_count) * lane_count;
  const bool copies_pay =
      length <= longest_copied_target &&
      (shares - 1) * pitch <= work.planned.lengths.elements() / elements_per_copied_counter;
  if (mode == scatter_mode::assign || !copies_pay) {
    runtime::for_each_block(cut.groups(), cut.tiles_per_task(),
                            [&](std::int64_t number) { run_tile(number, {target, length, 1}); });
    return;
  }

  const auto room = work.scratch.take((shares - 1) * pitch * sizeof(std::uint32_t));
  auto* const copies = elements_of<std::uint32_t>(*room);
  runtime::for_each_block(shares, 1, [&](std::int64_t share) {
    std::uint32_t* const counters = share == 0 ? target : copies + (share - 1) * pitch;
    if (share > 0) std::fill_n(counters, length, 0);
    const std::int64_t end = cut.groups() * (share + 1) / shares;
    for (std::int64_t number = cut.groups() * share / shares; number < end; ++number) {
      run_tile(number, {counters, length, 0});
    }
  });
  for (std::int64_t copy = 0; copy < shares - 1; ++copy) {
    merge_copy(mode, copies + copy * pitch, {target, target + length});
  }
}

}  // namespace fusile::cpu
