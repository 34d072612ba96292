#include "gpu/program.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "gpu/accessors.hpp"
#include "gpu/dialect.hpp"
#include "math/philox.hpp"
#include "runtime/status_word.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view groups_text =
#include "embedded/groups.kernel.inc"
    ;
constexpr std::string_view indexing_text =
#include "embedded/indexing.kernel.inc"
    ;
constexpr std::string_view mailbox_text =
#include "embedded/mailbox.kernel.inc"
    ;
constexpr std::string_view philox_text =
#include "embedded/philox.kernel.inc"
    ;
constexpr std::string_view soft_f64_text =
#include "embedded/soft_f64.kernel.inc"
    ;
constexpr std::string_view status_text =
#include "embedded/status.kernel.inc"
    ;

/// Enough for a saxpy or a dot product, which then still wait mostly for memory.
constexpr int max_unrolled_soft_operations = 3;

bool uses_f64(const plan::step& planned) {
  return std::ranges::count(planned.sources, f64, &plan::source::type) > 0 ||
         std::ranges::any_of(planned.functions(),
                             [](const graph::function* code) { return code->uses(f64); });
}

double element_cost(const plan::step& planned, const skeleton& code) {
  // Consumer GPUs run f64 at a small fraction of their speed, in hardware or in software.
  constexpr double f64_penalty = 16;
  double cost = code.element_cost;
  for (const graph::function* function : planned.functions()) cost += function->cost();
  return uses_f64(planned) ? cost * f64_penalty : cost;
}

std::string write_philox(const job& work) {
  if (!draws_philox(work.planned)) return "";
  const graph::function block = math::philox_block();
  const function_head head{
      "PhiloxBlock", "philox_block(u64 seed, u64 stream, u64 block)", {"seed", "stream", "block"}};
  return write_tuple(head.returns, block.result_types()) +
         write_function(head, block, work.traits).append(philox_text);
}

std::string write_source(const job& work, const traversal* walk, const skeleton& code,
                         std::span<const named_constant> constants,
                         const parameter_list& parameters) {
  const bool needs_f64 = uses_f64(work.planned);
  std::string text = work.device.prelude(work.traits, needs_f64 && work.traits.has_f64) + '\n';
  for (const auto& [name, value] : constants) text += fmt::format("#define {} {}\n", name, value);
  if (needs_f64 && !work.traits.has_f64) text += soft_f64_text;
  text += fmt::format("{}\n{}\n{}\n", parameters.declaration(), groups_text, status_text);
  if (walk != nullptr) {
    text += fmt::format("{}{}\n{}\n{}\n{}", write_row_results(work.planned), indexing_text,
                        mailbox_text, write_philox(work), write_accessors(work.planned, *walk));
  }
  return fmt::format("{}{}\n{}", text, code.write_functions ? code.write_functions() : "",
                     code.text);
}

}  // namespace

launch_word job::scratch(std::uint64_t bytes, bool is_cleared) const {
  const std::size_t number = commands.add_scratch(bytes);
  if (is_cleared) commands.add(command_list::clear_scratch{number});
  return launch_word(launch_word::origin::scratch, number);
}

program::program(const job& work, const skeleton& code, std::initializer_list<named_word> settings,
                 const traversal* walk)
    : work_(work),
      walk_(walk),
      settings_{{"first_group", 0}, {"run_groups", 0}},
      has_loop_(has_traced_loop(work.planned)),
      element_cost_(element_cost(work.planned, code)) {
  static_assert(first_group_word == 0 && run_groups_word == 1);
  settings_.insert(settings_.end(), settings);
  settings_.insert(settings_.end(), {{"mailbox", work.device.mailbox().address},
                                     {"serial", launch_word(launch_word::origin::serial)}});
  if (work.traits.cuts_loops_short && has_loop_) {
    const launch_word status = work.scratch(sizeof(runtime::status_word), /*is_cleared=*/true);
    loop_status_ = status.terms.front().number;
    settings_.insert(settings_.end(), {{"two", 2}, {"loop_status", status}});
  }

  std::vector<named_constant> constants = code.constants;
  constants.insert(constants.end(), {constant("HAS_LOOP", has_loop_),
                                     constant("KEEPS_LOOPS", is_bound_by_soft_f64(work)),
                                     constant("CHECKS_LOOPS", loop_status_.has_value()),
                                     {"SAMPLED_RUNS", sampled_runs},
                                     {"SAMPLING_STRIDE", sampling_stride}});
  std::vector<std::uint64_t> structure{reinterpret_cast<std::uintptr_t>(code.text.data()),
                                       word(work.traits.warp_size),
                                       word(work.traits.splits_subgroups)};
  plan::append_structure(work.planned, structure);
  if (walk != nullptr) {
    constants.insert(constants.end(), {{"RANK", work.planned.lengths.size()},
                                       {"FAST_AXIS", walk->fast_axis},
                                       constant("PACK", walk->pack),
                                       constant("WIDE_INDEX", walk->is_wide),
                                       constant("USES_MAILBOX", mails_targets(work.planned))});
    for (const access_pattern pattern : walk->sources) structure.push_back(word(pattern));
    for (const access_pattern pattern : walk->targets) structure.push_back(word(pattern));
    for (const plan::source& input : work.planned.sources)
      structure.push_back(moving_axes(work.planned, input).to_ulong());
    structure.insert(structure.end(), walk->run_vectors.begin(), walk->run_vectors.end());
  }
  for (const named_constant& defined : constants) structure.push_back(defined.value);

  kernel_ = work.kernels.request(structure, work.device, [&] {
    return write_source(work, walk, code, constants, parameters(/*declares=*/true));
  });
  work.commands.kernels.push_back(kernel_);
}

void program::launch(launch_size size, std::initializer_list<named_word> changes) {
  for (const auto& [name, value] : changes) {
    const auto setting = std::ranges::find(settings_, std::string_view(name), &named_word::name);
    if (setting == settings_.end()) fail("a kernel has no setting '{}'", name);
    setting->value = value;
  }
  parameter_list words = parameters(/*declares=*/false);
  if (words.constants.size() > max_launch_words) {
    fail("a kernel needs {} bytes of parameters, and the most is {}; give it fewer arrays at once",
         8 * words.constants.size(), 8 * max_launch_words);
  }
  const auto elements =
      static_cast<double>(size.elements.value_or(work_.planned.lengths.elements()));
  const workload load{size.groups,
                      element_cost_ * std::max(elements / static_cast<double>(size.groups), 1.0),
                      has_loop_};
  work_.commands.add(command_list::kernel_launch{kernel_, load, std::move(words)});
  if (loop_status_) work_.commands.add(command_list::check_loops{*loop_status_});
}

parameter_list program::parameters(bool declares) const {
  parameter_list list(declares);
  list.add(settings_);
  list.add_scalars_and_tables(work_.planned, work_.more_tables);
  if (walk_ != nullptr) list.add_accesses(work_.planned, *walk_);
  return list;
}

bool is_bound_by_soft_f64(const job& work) {
  if (work.traits.has_f64) return false;
  int operations = 0;
  for (const graph::function* code : work.planned.functions()) operations += code->f64_cost();
  return operations > max_unrolled_soft_operations;
}

std::string write_element(const job& work, std::string_view result, const graph::function* stage) {
  return write_function({result, "element(IN(Params) params, IN(Inputs) inputs)",
                         members_of("inputs", work.planned.sources.size())},
                        stage != nullptr ? *stage : work.planned.element, work.traits);
}

}  // namespace fusile::gpu
