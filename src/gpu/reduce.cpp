#include <algorithm>

#include <fmt/format.h>

#include "gpu/dialect.hpp"
#include "gpu/folds.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view reduce_text =
#include "embedded/reduce.kernel.inc"
    ;

/// Each value of a partial state is aligned to the size of the widest.
std::size_t state_slot_bytes(const plan::fold& folding) {
  std::size_t widest = 0;
  for (const scalar part : folding.identity) widest = std::max(widest, size_of(part.type()));
  return widest;
}

/// `load_state` and `store_state`, for the partial states.
std::string write_state_accessors(const plan::fold& folding) {
  std::string loads;
  std::string stores;
  for (std::size_t i = 0; i < folding.identity.size(); ++i) {
    const dtype type = folding.identity[i].type();
    const std::string address = fmt::format("address + {}u", i * state_slot_bytes(folding));
    loads += fmt::format("  result.m{} = {};\n", i, load_value(type, address));
    stores += fmt::format("  {}\n", store_value(type, address, fmt::format("state.m{}", i)));
  }
  return write_maker("State", "load_state(u64 address)", loads) +
         write_body("void store_state(u64 address, IN(State) state)", stores);
}

}  // namespace

void prepare_reduce(const job& work) {
  const plan::fold& folding = *work.planned.get<plan::fold>();
  const fold_plan plan(work);
  const std::uint64_t state_bytes = folding.identity.size() * state_slot_bytes(folding);
  skeleton code{reduce_text, plan.constants(), [&] {
                  return write_teams(work) +
                         write_fold_functions(work, work.planned.element, folding, "Outputs") +
                         std::string(fold_elements_text()) + write_state_accessors(folding);
                }};
  code.constants.push_back({"STATE_BYTES", state_bytes});

  const std::uint64_t splits = plan.teams.splits;
  const launch_word partials = splits > 1 ? work.scratch(splits * plan.results * state_bytes) : 0;
  plan.launch(work, code, plan.teams, plan.count, partials);
  if (splits > 1)
    plan.launch(work, code, {splits / 2, 1}, splits, partials, /*folds_partials=*/true);
}

}  // namespace fusile::gpu
