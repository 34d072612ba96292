#include "gpu/traversal.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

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

access_pattern pattern_of(const plan::source& input, plan::alignment aligned,
                          const traversal& walk) {
  const auto& [from, type, at, buffer, seed] = input;
  const std::int64_t stride = at.strides[walk.fast_axis];
  if (stride != 1) return stride == 0 ? access_pattern::broadcast : access_pattern::strided;
  if (walk.pack == 1 || from == kind::counter) return access_pattern::contiguous;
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

/// The targets that get a result for each element, and not a total or a count.
std::span<const plan::target> streamed_targets(const plan::step& planned) {
  const std::span all(planned.targets);
  if (planned.get<plan::fold>() != nullptr) return {};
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
  traversal walk{fast_axis, pack, planned.lengths.elements() > narrow_limit,
                 {},        {},   planned.lengths};
  walk.sources.reserve(planned.sources.size());
  for (const plan::source& input : planned.sources) {
    walk.sources.push_back(pattern_of(input, aligned, walk));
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
  const bool pays = (folds_rows && reads_densely(planned, walk)) ||
                    std::ranges::count(planned.first_fold() ? walk.sources : walk.targets,
                                       access_pattern::aligned) > 0 ||
                    std::ranges::count(walk.sources, access_pattern::unaligned) > 0;
  // Two neighbouring columns share the work of looking up their row in a table.
  const bool folds_gathered_rows = planned.first_fold() && !folds_rows && !planned.tables.empty();
  const int without_vectors = std::min(folds_gathered_rows ? 2 : 1, most);
  if (pays || pack == without_vectors) return walk;
  return traverse_in_packs(planned, aligned, fast_axis, without_vectors);
}

int batch_size(const plan::step& planned, int pack, std::size_t wanted_bytes) {
  std::size_t bytes = 0;
  for (const plan::source& input : planned.sources) {
    if (input.from == kind::memory) bytes += size_of(input.type);
  }
  const std::size_t packs = wanted_bytes / (pack * std::max<std::size_t>(bytes, 4));
  return std::bit_floor(std::clamp<std::size_t>(packs, 1, std::max(max_copies(planned) / pack, 1)));
}

std::uint64_t reciprocal(std::uint64_t divisor) {
  if (divisor > narrow_limit) return 0;
  const std::uint64_t shift = std::bit_width(divisor - 1);
  return shift << 32U | ((((1ULL << shift) - divisor) << 32U) / divisor + 1);
}

}  // namespace fusile::gpu
