#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/accessors.hpp"
#include "gpu/dialect.hpp"
#include "gpu/program.hpp"

// kernels/reduce.kernel explains items, teams and splits.
namespace fusile::gpu {
namespace {

constexpr std::string_view reduce_text =
#include "embedded/reduce.kernel.inc"
    ;

// Measured on an H100 and an H200. Half or twice any of them costs a few percent at most.
constexpr std::size_t bytes_in_flight = 64;
constexpr std::uint64_t wanted_groups = 2048;
constexpr std::uint64_t teams_side_by_side = 16;
constexpr std::uint64_t wanted_batches = 2;

/// What those cards hold at once of the lightest folds, which gain 1 to 3% from a single round.
constexpr std::uint64_t resident_groups = 1056;

/// A state of this many values gets half the batch, so that its registers leave room for more
/// groups.
constexpr std::size_t wide_state = 4;

/// Fewer splits than this save less than the second launch costs.
constexpr std::uint64_t min_splits = 4;

/// Each value of a partial state is aligned to the size of the widest.
std::size_t state_slot_bytes(const plan::fold& folding) {
  std::size_t widest = 0;
  for (const scalar part : folding.identity) widest = std::max(widest, size_of(part.type()));
  return widest;
}

std::string write_state_functions(const plan::fold& folding) {
  std::string identity;
  std::string loads;
  std::string stores;
  for (std::size_t i = 0; i < folding.identity.size(); ++i) {
    const scalar start = folding.identity[i];
    const std::string address = fmt::format("address + {}u", i * state_slot_bytes(folding));
    const std::string member = fmt::format("state.m{}", i);
    identity += fmt::format("  {} = {};\n", member, literal(start));
    loads += fmt::format("  {} = {};\n", member, load_value(start.type(), address));
    stores += fmt::format("  {}\n", store_value(start.type(), address, member));
  }
  return fmt::format(
      "\nFUNCTION State identity() {{\n  State state;\n{}  return state;\n}}\n"
      "\nFUNCTION State load_state(u64 address) {{\n  State state;\n{}  return state;\n}}\n"
      "\nFUNCTION void store_state(u64 address, IN(State) state) {{\n{}}}\n",
      identity, loads, stores);
}

std::string write_functions(const job& work) {
  const plan::fold& folding = *work.planned.folded();
  const device_traits& device = work.device.traits();
  const std::size_t parts = folding.identity.size();
  std::vector<std::string> both = members_of("a", parts);
  std::ranges::copy(members_of("b", parts), std::back_inserter(both));

  return write_locate("locate_kept", 0, folding.kept_rank) +
         write_locate("locate_folded", folding.kept_rank, work.planned.lengths.size()) +
         write_tuple("State", folding.finish.arguments) + write_state_functions(folding) +
         write_element(work, "State") +
         write_function({"State", "combine(State a, State b)", both}, folding.combine, device) +
         write_function({"Outputs", "finish(IN(Params) params, State a)", members_of("a", parts)},
                        folding.finish, device);
}

/// How one launch shares out its items.
struct division {
  /// Teams as large as leave each thread a whole share, with at least `min_teams` in a group.
  division(std::uint64_t items, std::uint64_t shares, std::uint64_t min_teams)
      : team_size(std::clamp<std::uint64_t>(std::bit_floor(shares), 1, group_size / min_teams)),
        groups_per_split(divide_up(items, group_size / team_size)) {}

  std::uint64_t team_size;
  std::uint64_t groups_per_split;
  std::uint64_t splits = 1;
};

traversal traverse_fold(const plan::step& planned) {
  const plan::fold& folding = *planned.folded();
  const std::size_t rank = planned.lengths.size();
  const std::size_t fast_axis = (folding.runs_along_kept ? folding.kept_rank : rank) - 1;
  // The kernel picks up loose elements only at the end of a single folded axis.
  const bool allows_tail = fast_axis == folding.kept_rank;
  return traverse(planned, fast_axis,
                  allows_tail ? any_pack : pack_dividing(planned.lengths[fast_axis]));
}

}  // namespace

void run_reduce(const job& work) {
  const plan::step& planned = work.planned;
  const plan::fold& folding = *planned.folded();
  const bool along_kept = folding.runs_along_kept;
  const traversal walk = traverse_fold(planned);
  const bool is_wide = folding.identity.size() >= wide_state;
  const std::uint64_t batch = batch_size(planned, walk.pack, bytes_in_flight / (is_wide ? 2 : 1));
  const std::uint64_t state_bytes = folding.identity.size() * state_slot_bytes(folding);
  const skeleton code{
      reduce_text,
      {{"BATCH", batch}, {"ALONG_KEPT", along_kept ? 1U : 0U}, {"STATE_BYTES", state_bytes}},
      [&] { return write_functions(work); }};

  const std::uint64_t results = planned.targets.front().buffer.node->lengths.elements();
  const std::uint64_t count = planned.lengths.elements() / results;
  const std::uint64_t items = along_kept ? results / walk.pack : results;
  const std::uint64_t shares = count / (along_kept ? 1 : walk.pack) / (batch * wanted_batches);

  division first(items, shares,
                 along_kept ? std::min(std::bit_ceil(items), teams_side_by_side) : 1);
  const bool is_light = folding.identity.size() == 1 && !along_kept;
  const std::uint64_t groups = is_light ? resident_groups : wanted_groups;
  first.splits = std::min(groups / first.groups_per_split, shares / first.team_size);
  if (first.splits < min_splits) first.splits = 1;
  const auto partials =
      first.splits > 1 ? work.scratch.take(first.splits * results * state_bytes) : nullptr;

  const auto launch_over = [&](const division& shared, std::uint64_t length, bool folds_partials) {
    program(work, code,
            {{"items", items},
             {"count", length},
             {"splits", shared.splits},
             {"team_bits", static_cast<std::uint64_t>(std::countr_zero(shared.team_size))},
             {"groups_per_split", shared.groups_per_split},
             {"groups_per_split_reciprocal", reciprocal(shared.groups_per_split)},
             {"partials", partials ? partials->at().address() : 0},
             {"folds_partials", folds_partials ? 1U : 0U}},
            &walk)
        .launch(shared.groups_per_split * shared.splits);
  };
  launch_over(first, count, /*folds_partials=*/false);
  if (partials) launch_over({items, first.splits / 2, 1}, first.splits, /*folds_partials=*/true);
}

}  // namespace fusile::gpu
