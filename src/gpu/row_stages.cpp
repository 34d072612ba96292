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

std::string write_stages(const job& work, const traversal& walk) {
  const std::vector<plan::row_stages::stage>& folds = work.planned.get<plan::row_stages>()->folds;
  std::string text = write_teams(work) + std::string(names_text);
  std::string calls;
  std::size_t first_target = 0;
  for (std::size_t number = 0; number < folds.size(); ++number) {
    const auto& [element, folding] = folds[number];
    const dtypes results = folding.finish.result_types();
    text += fmt::format("{}{}{}{}\n{}", begin_stage(number), write_tuple("Finished", results),
                        write_fold(work, element, folding, "Finished"),
                        write_keeper(results, first_target), stage_text);
    calls += fmt::format("  fold_row_of_stage{}(params, me, at);\n", number);
    first_target += results.size();
  }
  return text +
         write_body("void fold_rows(IN(Params) params, IN(Worker) me, INOUT(Place) at)", calls) +
         begin_stage(folds.size()) + write_pack_store(work.planned, walk) +
         write_element(work, "Outputs");
}

}  // namespace

void prepare_row_stages(const job& work) {
  const fold_plan plan(work);
  skeleton code{rows_text, plan.constants(), [&] { return write_stages(work, plan.walk); }};
  code.constants.push_back(constant("HAS_MAP", !work.planned.element.results.empty()));
  plan.launch(work, code, plan.teams, plan.count);
}

}  // namespace fusile::gpu
