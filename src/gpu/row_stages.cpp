#include <fmt/format.h>

#include "gpu/accessors.hpp"
#include "gpu/dialect.hpp"
#include "gpu/folds.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view names_text =
#include "embedded/stage_names.kernel.inc"
    ;
constexpr std::string_view stage_text =
#include "embedded/row_stage.kernel.inc"
    ;
constexpr std::string_view rows_text =
#include "embedded/rows.kernel.inc"
    ;
constexpr std::string_view held_share_text =
#include "embedded/held_share.kernel.inc"
    ;
constexpr std::string_view held_stage_text =
#include "embedded/held_stage.kernel.inc"
    ;
constexpr std::string_view held_rows_text =
#include "embedded/held_rows.kernel.inc"
    ;

/// Every held element has a copy of each function, and more than this is slow to compile.
constexpr std::uint64_t max_held_cost = 5000;

/// Whether a fold reads this source, so that it is kept in registers. The map loads its others
/// itself.
bool is_held(const plan::step& planned, std::size_t source) {
  const auto is_result = [&](const plan::target& row) {
    return planned.sources[source].reads(row.buffer);
  };
  const auto reads = [&](const plan::row_stages::stage& next) {
    return std::ranges::any_of(next.element.body, [&](const graph::instruction& line) {
      return line.code == graph::op::argument && line.immediate == source;
    });
  };
  return std::ranges::none_of(planned.targets, is_result) &&
         std::ranges::any_of(planned.get<plan::row_stages>()->folds, reads);
}

std::string write_with_held(const plan::step& planned) {
  std::string statements;
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    if (is_held(planned, i)) statements += fmt::format("  fresh.m{0} = held.m{0};\n", i);
  }
  return write_body("Inputs with_held(Inputs fresh, IN(Inputs) held)",
                    statements + "  return fresh;\n");
}

/// The batches of a row that each thread keeps in registers, or 0 if they do not fit.
std::uint64_t held_batches(const job& work, const fold_plan& plan) {
  const plan::step& planned = work.planned;
  if (work.traits.warp_size == 1 || plan.chunk == 1 || plan.count < plan.chunk ||
      is_bound_by_soft_f64(work) || has_traced_loop(planned)) {
    return 0;
  }
  const std::uint64_t batches =
      divide_up(plan.count / plan.chunk, plan.teams.team_size * plan.batch_chunks);
  const std::uint64_t leaves = batches * plan.batch_chunks * plan.chunk;
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    const bool is_loaded = is_held(planned, i) &&
                           planned.sources[i].from != plan::source::kind::counter &&
                           plan.walk.sources[i] != access_pattern::broadcast;
    if (is_loaded) bytes += std::max<std::size_t>(size_of(planned.sources[i].type), 4);
  }
  std::uint64_t cost = planned.element.cost();
  for (const auto& [element, folding] : planned.get<plan::row_stages>()->folds) {
    if (element.uses(graph::op_flags::has_effect)) return 0;
    cost += element.cost() + folding.combine.cost();
  }
  // Fusile's own maths routines are longer than their cost tells, and those of f64 fill registers.
  const bool is_light = work.traits.has_own_maths && !planned.element.uses(f64);
  const std::uint64_t max_leaves = is_light ? 32 : 16;
  const bool fits = leaves <= max_leaves && leaves * bytes <= work.traits.patch_bytes / 2 &&
                    leaves * cost <= max_held_cost;
  return fits ? batches : 0;
}

/// `State from_lane(State, lane)`, which every thread of a warp must call.
std::string write_shuffle(const dtypes& state) {
  std::string statements;
  for (std::size_t i = 0; i < state.size(); ++i) {
    const std::string bits = to_bits(state[i], fmt::format("state.m{}", i));
    std::string moved = fmt::format("warp_shuffle(u32({}), lane)", bits);
    if (size_of(state[i]) == 8)
      moved = fmt::format("make_u64({}, warp_shuffle(high_half({}), lane))", moved, bits);
    statements += fmt::format("  result.m{} = {};\n", i, from_bits(state[i], moved));
  }
  return write_maker("State", "from_lane(State state, u32 lane)", statements);
}

std::string begin_stage(std::size_t number) {
  return fmt::format("\n#undef OF_STAGE\n#define OF_STAGE(name) name##_of_stage{}\n", number);
}

/// `keep_results`, for a fold whose targets start at `first`.
std::string write_keeper(const dtypes& results, std::size_t first) {
  std::string statements;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string member = fmt::format("results.m{}", i);
    statements += fmt::format(
        "  at.row.m{} = {};\n  if (stores) {}\n", first + i, member,
        store_value(results[i], fmt::format("target{}_at(params, at)", first + i), member));
  }
  return write_body(
      "void keep_results(IN(Params) params, INOUT(Place) at, Finished results, bool stores)",
      statements);
}

std::string write_stages(const job& work, const traversal& walk, bool holds) {
  const std::vector<plan::row_stages::stage>& folds = work.planned.get<plan::row_stages>()->folds;
  std::string text = write_teams(work) + std::string(names_text);
  if (holds) {
    text += write_row_result_update(work.planned) + write_with_held(work.planned);
    text += held_share_text;
  }
  std::string calls;
  std::size_t first_target = 0;
  for (std::size_t number = 0; number < folds.size(); ++number) {
    const auto& [element, folding] = folds[number];
    const dtypes results = folding.finish.result_types();
    text += begin_stage(number) + write_tuple("Finished", results) +
            write_fold_functions(work, element, folding, "Finished") +
            write_keeper(results, first_target);
    text += holds ? write_shuffle(folding.finish.arguments).append(held_stage_text)
                  : std::string(fold_elements_text()).append(stage_text);
    calls +=
        fmt::format("  fold_row_of_stage{}(params, me, at{});\n", number, holds ? ", held" : "");
    first_target += results.size();
  }
  const std::string head =
      fmt::format("void fold_rows(IN(Params) params, IN(Worker) me, INOUT(Place) at{})",
                  holds ? ", IN(Share) held" : "");
  return text + write_body(head, calls) + begin_stage(folds.size()) +
         write_pack_store(work.planned, walk) + write_element(work, "Outputs");
}

}  // namespace

void prepare_row_stages(const job& work) {
  const fold_plan plan(work);
  const std::uint64_t batches = held_batches(work, plan);
  skeleton code{batches > 0 ? held_rows_text : rows_text, plan.constants(),
                [&] { return write_stages(work, plan.walk, batches > 0); }};
  code.constants.push_back(constant("HAS_MAP", !work.planned.element.results.empty()));
  code.constants.push_back({"HELD_BATCHES", batches});
  code.constants.push_back(constant("HELD_REMAINDER", batches > 0 && plan.count % plan.chunk != 0));
  plan.launch(work, code, plan.teams, plan.count);
}

}  // namespace fusile::gpu
