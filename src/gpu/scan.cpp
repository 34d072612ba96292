#include <algorithm>
#include <bit>

#include "base/fail.hpp"
#include "gpu/scan_functions.hpp"

namespace fusile::gpu {
namespace {

using graph::scan_output;

constexpr std::string_view scan_text =
#include "embedded/scan.kernel.inc"
    ;
constexpr std::string_view row_scan_text =
#include "embedded/row_scan.kernel.inc"
    ;
constexpr std::string_view totals_text =
#include "embedded/scan_totals.kernel.inc"
    ;
constexpr std::string_view warps_text =
#include "embedded/scan_warps.kernel.inc"
    ;
constexpr std::string_view look_back_text =
#include "embedded/scan_look_back.kernel.inc"
    ;
constexpr std::string_view passes_text =
#include "embedded/scan_passes.kernel.inc"
    ;

/// The pack and the most turns of an ordered total, whatever it loads.
constexpr int ordered_pack = 4;
constexpr std::size_t ordered_turns = 4;

/// An ordered total cannot take fewer elements for a costly function, so it takes them in a loop.
constexpr int max_unrolled_cost = 256;

/// The launches of kernels/scan_passes.kernel.
enum class pass : std::uint8_t { total_tiles, scan_blocks, give_results };

/// The most that a struct of these takes in shared memory.
std::size_t padded_bytes(const dtypes& members) {
  std::size_t widest = 4;
  for (const dtype type : members) widest = std::max(widest, size_of(type));
  return widest * members.size();
}

traversal traverse_scan(const job& work) {
  const plan::step& planned = work.planned;
  const plan::scan& scanning = *planned.get<plan::scan>();
  const std::size_t rank = planned.lengths.size();
  int max_pack = rank == 1 ? any_pack : pack_dividing(planned.lengths[rank - 1]);
  if (scanning.is_ordered_total()) {
    const int pack = scanning.state_size() > 4 ? 1 : std::min(max_pack, ordered_pack);
    return traverse_in_packs(planned, work.aligned, rank - 1, pack);
  }
  if (!scanning.has_flags()) return traverse(planned, work.aligned, rank - 1, max_pack);

  // Half of shared memory is for ordering results, which single elements do not need.
  const std::size_t staged = group_size * padded_bytes(scanning.finish.result_types());
  const std::size_t fitting = std::bit_floor(work.traits.shared_bytes / 2 / staged);
  // Each pack costs a scan across the warp, which is dear with totals beside the count.
  const int vectors = totals_runs(scanning) ? 2 : 1;
  max_pack = std::clamp(static_cast<int>(fitting), 1, std::min(max_pack, 4 * vectors));
  return traverse(planned, work.aligned, rank - 1, max_pack, vectors);
}

/// Large tiles hide the wait for earlier ones, as far as a thread's registers hold its share.
std::uint64_t turns_in_tile(const job& work, const traversal& walk) {
  const std::size_t share_words =
      word(work.traits.scan_words) * (totals_runs(*work.planned.get<plan::scan>()) ? 2 : 1);
  // No more elements than a word has bits for their flags.
  const std::size_t elements = std::min<std::size_t>(share_words / held_words(work.planned), 32);
  std::size_t most = work.planned.get<plan::scan>()->is_ordered_total()
                         ? ordered_turns
                         : batch_size(work.planned, walk.pack, 16 * share_words);
  if (work.traits.has_narrow_warps()) most = walk.pack == 8 ? 1 : 2;
  return std::bit_floor(std::clamp<std::size_t>(elements / walk.pack, 1, most));
}

/// In elements. On an H100, a seventh of the cache is best, and a third is worse than none.
std::uint64_t prefetch_distance(const job& work, const traversal& walk) {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < walk.sources.size(); ++i) {
    if (is_dense(work.planned, walk, i)) bytes += size_of(work.planned.sources[i].type);
  }
  const std::size_t elements = work.traits.cache_bytes / 7 / std::max<std::size_t>(bytes, 1);
  return elements - elements % group_size;
}

void check_shared_memory(const device_traits& device, const dtypes& state) {
  const std::size_t copies =
      (device.has_forward_progress ? 2 : 1) * group_size / device.warp_size + 2;
  if (copies * padded_bytes(state) > device.shared_bytes / 2) {
    fail(
        "a scan's state of {} numbers needs more than this device's {} bytes of shared memory; "
        "combine fewer at once",
        state.size(), device.shared_bytes);
  }
}

/// The pack and the team, which decide how totals are grouped, follow from the row's length alone.
void prepare_row_scan(const job& work) {
  constexpr int widest_pack = 4;
  constexpr std::uint64_t most_turns = 4;
  const plan::step& planned = work.planned;
  const plan::scan& scanning = *planned.get<plan::scan>();
  const std::size_t last = planned.lengths.size() - 1;
  const int pack = std::min(pack_dividing(scanning.row_length), widest_pack);
  const traversal walk = traverse_in_packs(planned, work.aligned, last, pack);
  const std::uint64_t packs = scanning.row_length / pack;
  const auto team_size = std::min<std::uint64_t>(std::bit_ceil(packs), work.traits.warp_size);
  const std::uint64_t batch =
      packs <= team_size ? 1 : std::min<std::uint64_t>(batch_size(planned, pack, 64), most_turns);
  const skeleton code{row_scan_text,
                      {constant("WARP_BITS", std::countr_zero<unsigned>(work.traits.warp_size)),
                       {"BATCH", batch},
                       {"STATE_WORDS", count_words(scan_state(scanning, walk))}},
                      [&] { return write_scan_functions(work, walk).append(totals_text); }};
  const std::uint64_t rows = planned.lengths.elements() / scanning.row_length;
  program(work, code,
          {{"rows", rows},
           {"row_length", word(scanning.row_length)},
           {"team_bits", word(std::countr_zero(team_size))}},
          &walk)
      .launch(divide_up(rows, group_size / team_size));
}

}  // namespace

void prepare_scan(const job& work) {
  const plan::scan& scanning = *work.planned.get<plan::scan>();
  if (scanning.row_length > 0) return prepare_row_scan(work);
  const device_traits& device = work.traits;
  const traversal walk = traverse_scan(work);
  const dtypes state = scan_state(scanning, walk);
  check_shared_memory(device, state);

  // A partition must know how many are flagged before it can place any of the others.
  const bool looks_back = device.has_forward_progress && scanning.stores != scan_output::partition;
  const std::uint64_t batch = turns_in_tile(work, walk);
  const std::uint64_t words = count_words(state);
  const skeleton code{
      scan_text,
      {constant("STORES", scanning.stores), constant("EVERY", scan_output::every),
       constant("LAST", scan_output::last), constant("KEPT_ONLY", scan_output::kept),
       constant("PARTITION", scan_output::partition), constant("TOTAL_TILES", pass::total_tiles),
       constant("SCAN_BLOCKS", pass::scan_blocks), constant("LOOKS_BACK", looks_back),
       constant("TOTALS_RUNS", totals_runs(scanning)),
       constant("WARP_BITS", std::countr_zero<unsigned>(device.warp_size)),
       constant("UNROLLS_ELEMENTS",
                !scanning.is_ordered_total() || work.planned.element.cost() <= max_unrolled_cost),
       constant("BATCH", batch), constant("STATE_WORDS", words)},
      [&] {
        return fmt::format("{}\n{}\n{}\n{}", write_scan_functions(work, walk), totals_text,
                           warps_text, looks_back ? look_back_text : passes_text);
      }};

  const std::uint64_t elements = work.planned.lengths.elements();
  const std::uint64_t tiles = divide_up(elements, group_size * batch * walk.pack);
  const std::uint64_t warp_share = divide_up(tiles, device.warp_size);
  // Whole lines, so that a warp's reads of a block's slots stay aligned.
  const std::uint64_t slots = 16 * divide_up(tiles + warp_share, 16);
  const std::uint64_t block = std::bit_ceil(std::max<std::uint64_t>(warp_share, group_size));
  const std::uint64_t bytes = looks_back ? 128 + 8 * words * slots : 4 * words * tiles;
  const bool takes_scratch = looks_back ? bytes > launch_serials::tile_status_bytes : tiles > 1;
  const launch_word totals =
      takes_scratch ? work.scratch(bytes, /*is_cleared=*/looks_back) : work.tile_status;
  program kernel(
      work, code,
      {{"elements", elements},
       {"capacity", static_cast<std::uint64_t>(work.planned.targets.front().buffer.elements())},
       {"tiles", tiles},
       {"slots", slots},
       {"prefetch_ahead", prefetch_distance(work, walk)},
       {"block_bits", word(std::countr_zero(block))},
       {"totals", totals},
       {"count", launch_word::address_of(work.planned.targets.back().buffer)},
       {"pass", 0}},
      &walk);
  const auto launch = [&](pass which, launch_size size) {
    kernel.launch(size, {{"pass", word(which)}});
  };

  if (looks_back) {
    launch(pass::give_results, tiles);
    return;
  }
  if (tiles > 1) {
    launch(pass::total_tiles, tiles);
    launch(pass::scan_blocks, {divide_up(tiles, block), tiles});
  }
  const bool gives_last = scanning.stores == scan_output::last;
  launch(pass::give_results, gives_last ? launch_size(1, elements / tiles) : tiles);
}

}  // namespace fusile::gpu
