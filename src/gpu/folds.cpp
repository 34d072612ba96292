#include "gpu/folds.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/format.h>

#include "gpu/accessors.hpp"
#include "gpu/dialect.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view teams_text =
#include "embedded/teams.kernel.inc"
    ;
constexpr std::string_view team_total_text =
#include "embedded/team_total.kernel.inc"
    ;
constexpr std::string_view fold_text =
#include "embedded/fold.kernel.inc"
    ;

// Measured on an H100 and an H200. Half or twice any of them costs a few percent at most.
constexpr std::size_t bytes_in_flight = 64;
constexpr std::uint64_t min_batches_per_thread = 2;
constexpr std::uint64_t min_teams_for_columns = 16;

/// An ordered fold takes the chunks and batches that suit f32 in row-major order, whatever it
/// loads.
constexpr std::uint64_t ordered_chunk = 4;
constexpr std::uint64_t ordered_batch_chunks = 4;

/// This many rows side by side fill a sector of memory, should they be those of a transposed
/// matrix.
constexpr std::uint64_t teams_of_split_rows = 8;

/// A state of this many values gets half the loads, so that its registers leave room for more
/// groups.
constexpr std::size_t wide_state = 4;

/// Fewer splits than this save less than the second launch costs.
constexpr std::uint64_t min_splits = 4;

/// An ordered fold gives each thread one or two batches of a row up to twice this length, so that
/// kernels/held_rows.kernel can keep it in registers.
constexpr std::uint64_t longest_single_batch_row =
    group_size * ordered_chunk * ordered_batch_chunks;

std::uint64_t chunk_of_ordered(const plan::fold& folding) {
  return folding.folds_last_axis && !folding.is_sequential ? ordered_chunk : 1;
}

/// Whether it pairs each result with each of a few rows that all results share, as a search for the
/// nearest centre does. A thread should then load its result's own sources once, and use them
/// often.
bool is_all_pairs(const plan::step& planned) {
  const std::size_t kept_rank = planned.first_fold()->kept_rank;
  return std::ranges::none_of(planned.sources, [&](const plan::source& input) {
    const auto moves = [](std::int64_t stride) { return stride != 0; };
    const auto* const folded = input.at.strides.begin() + kept_rank;
    return input.from != plan::source::kind::counter &&
           std::any_of(input.at.strides.begin(), folded, moves) &&
           std::any_of(folded, input.at.strides.end(), moves);
  });
}

traversal traverse_fold(const job& work) {
  const plan::step& planned = work.planned;
  const plan::fold& folding = *planned.first_fold();
  const std::size_t fast_axis =
      (folding.runs_along_kept ? folding.kept_rank : planned.lengths.size()) - 1;
  // The kernel handles a remainder shorter than a pack only if there is a single folded axis.
  int max_pack =
      fast_axis == folding.kept_rank ? any_pack : pack_dividing(planned.lengths[fast_axis]);
  if (folding.is_ordered && !folding.runs_along_kept) {
    max_pack = std::min<int>(max_pack, chunk_of_ordered(folding));
  }
  if (is_bound_by_soft_f64(work)) return traverse(planned, work.aligned, fast_axis, 1);
  return folding.runs_along_kept ? traverse_sharing(planned, work.aligned, fast_axis, max_pack)
                                 : traverse(planned, work.aligned, fast_axis, max_pack);
}

/// Chooses the size of a team and the number of splits. For an ordered fold these depend only on
/// the shape and the device.
work_partition partition_work(const job& work, const fold_plan& plan) {
  const plan::fold& folding = *work.planned.first_fold();
  if (folding.is_sequential) return {1, 1};
  const bool has_rows = folding.is_ordered ? folding.folds_last_axis : !plan.is_along_kept;
  const std::uint64_t kept_pack =
      folding.is_ordered ? std::gcd(plan.results, ordered_chunk) : plan.walk.pack;
  const std::uint64_t items = has_rows ? plan.results : plan.results / kept_pack;
  const std::uint64_t chunks = plan.count / plan.chunk;
  std::uint64_t useful_threads = chunks / (plan.batch_chunks * min_batches_per_thread);
  if (folding.is_ordered && has_rows && plan.count <= 2 * longest_single_batch_row) {
    useful_threads = std::bit_ceil(divide_up(chunks, plan.batch_chunks));
    // Joining the states of several warps costs more than a second batch, but Fusile's own maths
    // routines would make that slow to compile.
    if (useful_threads > 32 && work.traits.has_own_maths)
      useful_threads = std::bit_ceil(divide_up(chunks, 2 * plan.batch_chunks));
  }
  if (!folding.is_ordered && work.planned.tables.empty() && is_all_pairs(work.planned)) {
    useful_threads = std::min(useful_threads, work.traits.resident_groups() * group_size / items);
  }

  // The lightest folds gain 1 to 3% from a single wave of groups.
  const bool is_light = !folding.is_ordered && folding.identity.size() == 1 && has_rows;
  const std::uint64_t groups = (is_light ? 1 : 2) * work.traits.resident_groups();
  const auto with_teams = [&](std::uint64_t side_by_side) {
    work_partition partition(useful_threads, std::min(std::bit_ceil(items), side_by_side));
    partition.splits =
        std::min(groups / partition.groups_per_split(items), useful_threads / partition.team_size);
    if (partition.splits < min_splits) partition.splits = 1;
    return partition;
  };
  if (!has_rows) return with_teams(min_teams_for_columns);
  const work_partition whole_rows = with_teams(1);
  return whole_rows.splits > 1 && folding.is_ordered ? with_teams(teams_of_split_rows) : whole_rows;
}

// Row stages have no second launch, so their rows must be too short to split.
static_assert(plan::staged_row_limit <= min_splits * group_size * ordered_chunk *
                                            ordered_batch_chunks * min_batches_per_thread);

std::string write_identity(const plan::fold& folding) {
  std::string members;
  for (std::size_t i = 0; i < folding.identity.size(); ++i) {
    members += fmt::format("  result.m{} = {};\n", i, literal(folding.identity[i]));
  }
  return write_maker("State", "identity()", members);
}

}  // namespace

work_partition::work_partition(std::uint64_t useful_threads, std::uint64_t min_teams)
    : team_size(
          std::clamp<std::uint64_t>(std::bit_floor(useful_threads), 1, group_size / min_teams)) {}

fold_plan::fold_plan(const job& work)
    : walk(traverse_fold(work)),
      is_along_kept(work.planned.first_fold()->runs_along_kept),
      results(work.planned.targets.front().buffer.elements()),
      count(work.planned.lengths.elements() / results),
      teams(1, 1) {
  const plan::fold& folding = *work.planned.first_fold();
  const std::uint64_t folded_pack = is_along_kept ? 1 : walk.pack;
  loads = batch_size(work.planned, walk.pack,
                     bytes_in_flight / (folding.identity.size() >= wide_state ? 2 : 1));
  if (is_bound_by_soft_f64(work)) loads = 1;
  chunk = folded_pack;
  batch_chunks = loads;
  if (folding.is_ordered) {
    chunk = chunk_of_ordered(folding);
    batch_chunks = folding.is_sequential ? 1 : ordered_batch_chunks;
    loads = std::min(loads, chunk * batch_chunks / folded_pack);
  }
  teams = partition_work(work, *this);
}

std::vector<named_constant> fold_plan::constants() const {
  const std::uint64_t parts = chunk * batch_chunks / (loads * (is_along_kept ? 1 : walk.pack));
  return {constant("ALONG_KEPT", is_along_kept),
          {"CHUNK", chunk},
          {"BATCH_CHUNKS", batch_chunks},
          {"LOADS", loads},
          constant("LEVELS", std::countr_zero(parts))};
}

void fold_plan::launch(const job& work, const skeleton& code, const work_partition& partition,
                       std::uint64_t length, const launch_word& partials,
                       bool folds_partials) const {
  const std::uint64_t items = is_along_kept ? results / walk.pack : results;
  const std::uint64_t groups_per_split = partition.groups_per_split(items);
  program(work, code,
          {{"items", items},
           {"count", length},
           {"splits", partition.splits},
           {"team_bits", word(std::countr_zero(partition.team_size))},
           {"groups_per_split", groups_per_split},
           {"groups_per_split_reciprocal", reciprocal(groups_per_split)},
           {"partials", partials},
           {"folds_partials", word(folds_partials)}},
          &walk)
      .launch({groups_per_split * partition.splits, results * length});
}

std::string write_teams(const job& work) {
  const std::size_t kept_rank = work.planned.first_fold()->kept_rank;
  return fmt::format("{}{}\n{}\n", write_locate("locate_kept", 0, kept_rank),
                     write_locate("locate_folded", kept_rank, work.planned.lengths.size()),
                     teams_text);
}

std::string write_fold_functions(const job& work, const graph::function& element,
                                 const plan::fold& folding, std::string_view finished) {
  const std::size_t state_size = folding.identity.size();
  std::vector<std::string> both = members_of("a", state_size);
  std::ranges::copy(members_of("b", state_size), std::back_inserter(both));
  return write_tuple("State", folding.finish.arguments) + write_identity(folding) +
         write_element(work, "State", &element) +
         write_function({"State", "combine(State a, State b)", both}, folding.combine,
                        work.traits) +
         write_function(
             {finished, "finish(IN(Params) params, State a)", members_of("a", state_size)},
             folding.finish, work.traits) +
         '\n' + std::string(team_total_text);
}

std::string_view fold_elements_text() { return fold_text; }

}  // namespace fusile::gpu
