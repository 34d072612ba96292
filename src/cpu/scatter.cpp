#include <algorithm>

#include "cpu/job.hpp"
#include "cpu/tile_writer.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

/// A `tile_function`, whose `tile::states` points to a `destination`.
constexpr std::string_view scatter_name = "scatter";

struct destination {
  void* first;
  std::int64_t length;

  /// Whether other threads add to it too.
  std::int64_t is_shared;
};

/// Threads that add to a few counters take the cache lines from each other on every element. So
/// each has a copy of the target, if the copies are small beside the sources.
constexpr std::int64_t elements_per_copied_counter = 2;

/// The counters of a longer target are prefetched, since an atomic would wait for each in turn.
constexpr std::int64_t longest_cached_target = 1 << 16;

void write_update(ir_writer& ir, bool adds, const ir_value& is_shared, const ir_value& address,
                  const ir_value& value) {
  const auto atomically = [&] {
    ir.let(value.type, "atomicrmw {} {}, {} monotonic", adds ? "add" : "umax", address, value);
    return ir_values();
  };
  ir.choose(is_shared, atomically, [&] {
    const ir_value old = ir.load(value.type, address, 0);
    ir.store(
        adds ? ir.binary("add", old, value) : ir.call_intrinsic(old.type, "umax.i32", {old, value}),
        address, 0);
    return ir_values();
  });
}

void define_scatter(ir_writer& ir, const plan::step& planned, std::span<const pattern> patterns) {
  const vector_function element(planned.element);
  const dtypes types = planned.element.result_types();
  ir.define(scatter_name, {"ptr"}, [&](const ir_values& in) {
    tile_writer tile(ir, planned, patterns, in[0]);
    tile.for_each_row([&] {
      const ir_value first = ir.load("ptr", tile.states(), offsetof(destination, first));
      const ir_value counters = ir.load("i64", tile.states(), offsetof(destination, length));
      const ir_value length = splat(ir, i64, counters);
      const ir_value is_long = ir.let("i1", "icmp sgt {}, {}", counters, longest_cached_target);
      const auto prefetch_counter = [&](const ir_value& /*done*/, const ir_values& lane) {
        prefetch(ir,
                 {types[1], spacing::contiguous, element_address(ir, types[1], first, lane[0])});
      };
      const ir_value is_shared = ir.let(
          "i1", "icmp ne {}, 0", ir.load("i64", tile.states(), offsetof(destination, is_shared)));
      const auto update = [&](const ir_value& /*done*/, const ir_values& lane) {
        write_update(ir, planned.get<plan::scatter>()->adds, is_shared,
                     element_address(ir, types[1], first, lane[0]), lane[1]);
      };

      tile.load_fixed_sources();
      ir.count(integer(0), tile.turns(), 1, [&](const ir_value& turn) {
        const ir_values results = element.apply(ir, tile.around(), tile.load_sources(turn));
        const ir_value in_range =
            ir.let(vector_type(boolean), "icmp ult {}, {}", results[0], length.name);
        const ir_value sent = ir.binary("and", in_range, tile.around().mask);
        ir.when(is_long, [&] { for_each_lane(ir, sent, types, results, prefetch_counter); });
        for_each_lane(ir, sent, types, results, update);
      });
    });
  });
}

/// Adds the counters of one thread to the target. Zero changes neither a sum nor a maximum.
template <class Counter>
void merge_copy(bool adds, const Counter* copy, std::span<Counter> target) {
  for (Counter& counter : target) {
    counter = adds ? counter + *copy : std::max(counter, *copy);
    ++copy;
  }
}

std::int64_t pitch_of(std::int64_t length) { return divide_up(length, lane_count) * lane_count; }

/// How many threads get a copy of the target, the first being the target itself. With 0, all update
/// the target by atomics.
std::int64_t count_copies(const tiled_step& work) {
  const std::int64_t length = work.planned.targets.front().buffer.elements();
  const auto shares = std::clamp<std::int64_t>(work.cut.groups() / work.cut.tiles_per_task(), 1,
                                               runtime::thread_count());
  const bool pays = (shares - 1) * pitch_of(length) <=
                    work.planned.lengths.elements() / elements_per_copied_counter;
  return pays ? shares : 0;
}

template <class Counter>
void run_scatter(const tiled_step& work, const runtime::launch_arguments& arguments,
                 std::int64_t shares) {
  const auto scatter = work.code.function<tile_function>(scatter_name);
  const auto run_tile = [&](std::int64_t number, destination to) {
    work.tiles.run(scatter, number, reinterpret_cast<std::byte*>(&to));
  };
  const plan::buffer_ref& counters = work.planned.targets.front().buffer;
  auto* const target = reinterpret_cast<Counter*>(arguments.address(counters));
  const std::int64_t length = counters.elements();
  const std::int64_t tiles = work.cut.groups();
  if (shares == 0) {
    runtime::for_each_block(tiles, work.cut.tiles_per_task(),
                            [&](std::int64_t number) { run_tile(number, {target, length, 1}); });
    return;
  }

  const auto copy_of = [&](std::int64_t share) {
    return share == 0
               ? target
               : elements_at<Counter>(arguments.scratch.front()) + (share - 1) * pitch_of(length);
  };
  runtime::for_each_block(shares, 1, [&](std::int64_t share) {
    if (share > 0) std::fill_n(copy_of(share), length, 0);
    for (std::int64_t number = tiles * share / shares; number < tiles * (share + 1) / shares;
         ++number) {
      run_tile(number, {copy_of(share), length, 0});
    }
  });
  if (shares == 1) return;
  runtime::for_each_block(divide_up(length, longest_cached_target), 1, [&](std::int64_t block) {
    const std::int64_t first = block * longest_cached_target;
    const std::span part(target + first, std::min(length - first, longest_cached_target));
    for (std::int64_t share = 1; share < shares; ++share) {
      merge_copy(work.planned.get<plan::scatter>()->adds, copy_of(share) + first, part);
    }
  });
}

}  // namespace

step_runner prepare_scatter(const job& work) {
  const auto tiled = std::make_shared<tiled_step>(work, define_scatter);
  const std::int64_t shares = count_copies(*tiled);
  const std::int64_t pitch = pitch_of(work.planned.targets.front().buffer.elements());
  const std::size_t bytes = size_of(work.planned.targets.front().buffer.type);
  if (shares > 1) work.prepared.add_scratch((shares - 1) * pitch * bytes);
  const auto run = bytes == 8 ? run_scatter<std::uint64_t> : run_scatter<std::uint32_t>;
  return [tiled, shares, run](const runtime::launch_arguments& arguments) {
    tiled->bind(arguments);
    run(*tiled, arguments, shares);
  };
}

}  // namespace fusile::cpu
