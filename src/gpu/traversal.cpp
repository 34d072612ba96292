#include "gpu/traversal.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/reciprocal.hpp"

namespace fusile::gpu {
namespace {

using kind = plan::source::kind;

constexpr std::int64_t narrow_limit = INT32_MAX;

/// The most instructions that copies of the element function should come to. Past that a kernel is
/// bound by arithmetic, and more copies only slow the compiler.
constexpr int unrolled_cost_limit = 640;

int max_copies(const plan::step& planned) {
  // Each thread works out Philox's round keys, which more blocks share the cost of.
  int limit = unrolled_cost_limit * (draws_philox(planned) ? 2 : 1);
  int folding = planned.get<plan::fold>() != nullptr ? planned.first_fold()->combine.cost() : 0;
  if (const auto* staged = planned.get<plan::row_stages>()) {
    // The stages' loads are under way at different times, and each stage replaces a kernel.
    limit *= 2;
    for (const auto& [element, fold] : staged->folds)
      folding += element.cost() + fold.combine.cost();
  }
  if (const auto* scanning = planned.get<plan::scan>()) {
    folding = 2 * scanning->combine.cost() + scanning->finish.cost();
    // Totals of runs cost a tile so much that only a large one pays.
    if (totals_runs(*scanning)) limit *= 4;
  }
  const int cost = planned.element.cost() + folding +
                   2 * static_cast<int>(planned.sources.size() + planned.targets.size());
  return std::bit_floor<unsigned>(std::clamp(limit / cost, 1, 64));
}

bool is_narrow(const plan::access& at, const shape& lengths) {
  std::int64_t span = 0;
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    span += std::abs(at.strides[axis]) * (lengths[axis] - 1);
  }
  return span <= narrow_limit;
}

/// The furthest that a kernel counts. A fold numbers its results apart from the elements of each.
std::int64_t longest_count(const plan::step& planned) {
  const std::int64_t elements = planned.lengths.elements();
  if (planned.first_fold() == nullptr) return elements;
  const std::int64_t results = planned.targets.front().buffer.elements();
  return std::max(results, elements / results);
}

/// The most elements of one vector, of which the start of each pack is a multiple.
int aligned_elements(const plan::source& input, plan::alignment aligned, const traversal& walk,
                     std::int64_t step_between_packs) {
  std::int64_t multiple = std::gcd<std::int64_t>(vector_bytes / size_of(input.type),
                                                 input.at.fixed_offset.value_or(aligned.memory));
  for (std::size_t axis = 0; axis < walk.grid.size(); ++axis) {
    multiple =
        std::gcd(multiple, axis == walk.fast_axis ? step_between_packs : input.at.strides[axis]);
  }
  return static_cast<int>(multiple);
}

access_pattern pattern_of(const plan::source& input, plan::alignment aligned,
                          const traversal& walk) {
  const auto& [from, type, at, buffer, seed, neighbours] = input;
  const std::int64_t stride = at.strides[walk.fast_axis];
  if (stride == 0) return access_pattern::broadcast;
  if (stride != 1) {
    return stride == neighbours.run_length ? access_pattern::interleaved : access_pattern::strided;
  }
  if (walk.pack == 1 || !std::has_single_bit<unsigned>(walk.pack) || from == kind::counter ||
      neighbours.leader) {
    return access_pattern::contiguous;
  }
  if (from == kind::philox && walk.pack * size_of(type) < vector_bytes)
    return access_pattern::contiguous;

  const auto wanted = std::min<std::int64_t>(walk.pack, vector_bytes / size_of(type));
  bool is_aligned = from == kind::philox ? aligned.philox % (wanted * size_of(type) / 4) == 0
                                         : at.fixed_offset.value_or(aligned.memory) % wanted == 0;
  for (std::size_t axis = 0; axis < walk.grid.size(); ++axis) {
    is_aligned = is_aligned && (axis == walk.fast_axis || at.strides[axis] % wanted == 0);
  }
  if (is_aligned) return access_pattern::aligned;
  return from == kind::philox ? access_pattern::unaligned : access_pattern::contiguous;
}

int run_vector(const plan::source& input, access_pattern pattern, plan::alignment aligned,
               const traversal& walk) {
  if (input.neighbours.run_length == 1) return 1;
  const int together = pattern == access_pattern::strided ? 1 : walk.pack;
  return aligned_elements(input, aligned, walk, input.at.strides[walk.fast_axis] * together);
}

int packs_holding(const plan::step& planned, int pack, std::size_t wanted_bytes,
                  std::size_t element_bytes) {
  const std::size_t packs = wanted_bytes / (pack * std::max<std::size_t>(element_bytes, 4));
  return std::bit_floor(std::clamp<std::size_t>(packs, 1, std::max(max_copies(planned) / pack, 1)));
}

/// The targets that get a result for each element, and not a total or a count.
std::span<const plan::target> streamed_targets(const plan::step& planned) {
  const std::span all(planned.targets);
  if (planned.get<plan::fold>() != nullptr || planned.get<plan::scatter>() != nullptr) return {};
  if (const auto* staged = planned.get<plan::row_stages>())
    return all.subspan(staged->row_results());
  const auto* scanning = planned.get<plan::scan>();
  return scanning != nullptr && scanning->has_flags() ? all.first(all.size() - 1) : all;
}

/// One vector of the widest type in memory, or one Philox block if that is more.
int natural_pack(const plan::step& planned) {
  std::size_t widest = 0;
  std::size_t block = 1;
  for (const plan::source& input : planned.sources) {
    if (input.from == kind::memory) widest = std::max(widest, size_of(input.type));
    if (input.from == kind::philox) block = std::max(block, vector_bytes / size_of(input.type));
  }
  for (const plan::target& output : streamed_targets(planned))
    widest = std::max(widest, size_of(output.buffer.type));
  return static_cast<int>(std::max(widest == 0 ? 1 : vector_bytes / widest, block));
}

bool reads_densely(const plan::step& planned, const traversal& walk) {
  for (std::size_t i = 0; i < walk.sources.size(); ++i) {
    if (is_dense(planned, walk, i))
      return std::ranges::count(walk.sources, access_pattern::strided) == 0;
  }
  return false;
}

}  // namespace

graph::axis_set moving_axes(const plan::step& planned, const plan::source& input) {
  graph::axis_set moving;
  for (std::size_t axis = 0; axis < planned.lengths.size(); ++axis) {
    moving[axis] = input.at.strides[axis] != 0 || planned.lengths[axis] == 1;
  }
  return moving;
}

bool draws_philox(const plan::step& planned) {
  return std::ranges::count(planned.sources, kind::philox, &plan::source::from) > 0;
}

bool is_dense(const plan::step& planned, const traversal& walk, std::size_t source) {
  const access_pattern pattern = walk.sources[source];
  return planned.sources[source].from == kind::memory &&
         (pattern == access_pattern::aligned || pattern == access_pattern::contiguous);
}

traversal traverse_in_packs(const plan::step& planned, plan::alignment aligned,
                            std::size_t fast_axis, int pack) {
  traversal walk{.fast_axis = fast_axis,
                 .pack = pack,
                 .is_wide = longest_count(planned) > narrow_limit,
                 .grid = planned.lengths};
  walk.sources.reserve(planned.sources.size());
  for (const plan::source& input : planned.sources) {
    walk.sources.push_back(pattern_of(input, aligned, walk));
    walk.run_vectors.push_back(run_vector(input, walk.sources.back(), aligned, walk));
    walk.is_wide = walk.is_wide || !is_narrow(input.at, planned.lengths);
  }
  for (const plan::target& output : planned.targets) {
    walk.targets.push_back(
        pattern_of({kind::memory, output.buffer.type, output.at}, aligned, walk));
    walk.is_wide = walk.is_wide || !is_narrow(output.at, planned.lengths);
  }
  return walk;
}

traversal traverse(const plan::step& planned, plan::alignment aligned, std::size_t fast_axis,
                   int max_pack, int vectors) {
  const int most = std::min(max_copies(planned), max_pack);
  const int pack = std::min(vectors * natural_pack(planned), most);
  traversal walk = traverse_in_packs(planned, aligned, fast_axis, pack);
  // Without vectors, neighbouring threads had better take neighbouring elements. But a fold along
  // memory that is only misaligned runs a tenth faster in packs.
  const bool folds_rows = planned.first_fold() && !planned.first_fold()->runs_along_kept;
  const bool only_reads = planned.first_fold() != nullptr ||
                          planned.get<plan::scatter>() != nullptr ||
                          (planned.targets.empty() && !planned.element.uses(graph::op::write));
  const bool pays =
      (folds_rows && reads_densely(planned, walk)) ||
      std::ranges::count(only_reads ? walk.sources : walk.targets, access_pattern::aligned) > 0 ||
      std::ranges::count(walk.sources, access_pattern::unaligned) > 0;
  // Two neighbouring columns share the work of looking up their row in a table.
  const bool folds_gathered_rows = planned.first_fold() && !folds_rows && !planned.tables.empty();
  const int without_vectors = std::min(folds_gathered_rows ? 2 : 1, most);
  if (pays || pack == without_vectors) return walk;
  return traverse_in_packs(planned, aligned, fast_axis, without_vectors);
}

traversal traverse_sharing(const plan::step& planned, plan::alignment aligned,
                           std::size_t fast_axis, int max_pack) {
  constexpr std::int64_t longest_whole_axis = 8;
  constexpr std::int64_t fewest_elements = 1 << 16;
  traversal usual = traverse(planned, aligned, fast_axis, max_pack);
  const std::int64_t length = planned.lengths[fast_axis];
  const bool shares = fast_axis > 0 &&
                      length <= std::min<std::int64_t>(longest_whole_axis, max_copies(planned)) &&
                      planned.lengths.elements() >= fewest_elements &&
                      std::ranges::count(usual.sources, access_pattern::broadcast) > 0;
  if (!shares || usual.pack >= 4) return usual;
  return traverse_in_packs(planned, aligned, fast_axis, static_cast<int>(length));
}

int batch_size(const plan::step& planned, int pack, std::size_t wanted_bytes) {
  std::size_t bytes = 0;
  for (const plan::source& input : planned.sources) {
    if (input.from == kind::memory) bytes += size_of(input.type);
  }
  return packs_holding(planned, pack, wanted_bytes, bytes);
}

int map_batch_size(const plan::step& planned, int pack, std::size_t wanted_bytes) {
  std::size_t bytes = 0;
  for (const plan::source& input : planned.sources) {
    const bool is_shared = input.neighbours.same_strides ||
                           graph::layout{planned.lengths, input.at.strides}.is_broadcast();
    if (input.from == kind::memory && !is_shared) {
      bytes +=
          size_of(input.type) *
          (input.at.strides[planned.lengths.size() - 1] == 1 ? 1 : input.neighbours.run_length);
    }
  }
  return packs_holding(planned, pack, wanted_bytes, bytes);
}

std::uint64_t reciprocal(std::uint64_t divisor) {
  if (divisor > narrow_limit) return 0;
  const base::reciprocal inverse(divisor);
  return std::uint64_t{inverse.shift} << 32U | inverse.multiplier;
}

}  // namespace fusile::gpu
