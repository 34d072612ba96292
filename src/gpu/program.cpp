#include "gpu/program.hpp"

#include <algorithm>

#include "gpu/accessors.hpp"
#include "gpu/dialect.hpp"
#include "graph/fail.hpp"
#include "math/philox.hpp"
#include "runtime/counters.hpp"
#include "runtime/device_lost.hpp"

namespace fusile::gpu {
namespace {

constexpr std::string_view indexing_text =
#include "embedded/indexing.kernel.inc"
    ;
constexpr std::string_view echo_text =
#include "embedded/echo.kernel.inc"
    ;
constexpr std::string_view philox_text =
#include "embedded/philox.kernel.inc"
    ;
constexpr std::string_view loop_check_text =
#include "embedded/loop_check.kernel.inc"
    ;

bool uses_f64(const plan::step& planned) {
  const auto* scanning = planned.ends_in<plan::scan>();
  return planned.element.uses(f64) ||
         std::ranges::count(planned.sources, f64, &plan::source::type) > 0 ||
         (planned.folded() && planned.folded()->finish.uses(f64)) ||
         (scanning && (scanning->combine.uses(f64) || scanning->finish.uses(f64)));
}

std::string write_philox(const job& work) {
  if (!draws_philox(work.planned)) return "";
  const graph::function block = math::philox_block();
  const function_head head{
      "PhiloxBlock", "philox_block(u64 seed, u64 stream, u64 block)", {"seed", "stream", "block"}};
  return write_tuple(head.returns, block.result_types()) +
         write_function(head, block, work.device.traits()).append(philox_text);
}

std::string write_source(const job& work, const traversal* walk, const skeleton& code,
                         std::span<const named_word> constants, const parameter_list& parameters) {
  std::string text = work.device.prelude(uses_f64(work.planned)) + '\n';
  for (const auto& [name, value] : constants) text += fmt::format("#define {} {}\n", name, value);
  text += fmt::format("{}\n{}\n", parameters.declaration(), loop_check_text);
  if (walk != nullptr) {
    text += fmt::format("{}\n{}\n{}\n{}", indexing_text, echo_text, write_philox(work),
                        write_accessors(work.planned, *walk));
  }
  return fmt::format("{}{}\n{}", text, code.write_functions ? code.write_functions() : "",
                     code.text);
}

}  // namespace

program::program(const job& work, const skeleton& code, std::initializer_list<named_word> settings,
                 const traversal* walk)
    : work_(work), walk_(walk) {
  settings_.reserve(settings.size() + 4);
  settings_.assign(settings);
  settings_.insert(settings_.end(),
                   {{"echoes", work.device.window().address}, {"serial", work.serial}});
  if (work.device.traits().cuts_loops_short && has_traced_loop(work.planned)) {
    loop_fault_ = work.scratch.take(4);
    work.device.clear(loop_fault_->at(), 4);
    settings_.insert(settings_.end(), {{"two", 2}, {"loop_fault", loop_fault_->at().address()}});
  }

  std::vector<named_word> constants;
  constants.reserve(code.constants.size() + 6);
  constants = code.constants;
  constants.push_back({"CHECKS_LOOPS", loop_fault_ ? 1U : 0U});
  std::vector<std::uint64_t>& structure = work.kernels.blank_structure();
  structure.push_back(reinterpret_cast<std::uintptr_t>(code.text.data()));
  plan::append_structure(work.planned, structure);
  if (walk != nullptr) {
    constants.insert(constants.end(), {{"RANK", work.planned.lengths.size()},
                                       {"FAST_AXIS", walk->fast_axis},
                                       {"PACK", static_cast<std::uint64_t>(walk->pack)},
                                       {"WIDE_INDEX", walk->is_wide ? 1U : 0U},
                                       {"ECHOES", is_echoed(work.planned) ? 1U : 0U}});
    for (const motion moves : walk->sources) structure.push_back(static_cast<std::uint64_t>(moves));
    for (const motion moves : walk->targets) structure.push_back(static_cast<std::uint64_t>(moves));
  }
  for (const named_word& constant : constants) structure.push_back(constant.value);

  kernel_ = &work.kernels.get(structure, work.device, [&] {
    return write_source(work, walk, code, constants, parameters(/*declares=*/true));
  });
}

void program::launch(std::uint64_t groups, std::initializer_list<named_word> changes) {
  for (const auto& [name, value] : changes) {
    const auto setting = std::ranges::find(settings_, std::string_view(name), &named_word::name);
    if (setting == settings_.end()) fail("a kernel has no setting '{}'", name);
    setting->value = value;
  }
  const parameter_list values = parameters(/*declares=*/false);
  try {
    work_.device.launch(*kernel_, groups, values.words());
  } catch (const out_of_memory&) {
    // A launch may need memory for its threads' stacks. It is tried again by itself, since earlier
    // ones of the step may have overwritten its input.
    work_.scratch.trim();
    work_.device.launch(*kernel_, groups, values.words());
  }
  runtime::count_launch();

  if (!loop_fault_) return;
  std::array<std::byte, 4> raised{};
  try {
    work_.device.download(loop_fault_->at(), raised);
  } catch (const out_of_memory& problem) {
    // The kernel is queued and may overwrite its input, so the step cannot be started again.
    throw runtime::device_lost(problem.what());
  }
  if (raised[0] != std::byte{}) {
    fail(
        "this version of lavapipe leaves a kernel's loops after about 65,535 turns, and a "
        "traced loop needs more; use the cpu device, or a newer Mesa");
  }
}

parameter_list program::parameters(bool declares) const {
  parameter_list list(declares);
  list.add(settings_);
  list.add_scalars_and_tables(work_.planned, work_.buffers);
  if (walk_ != nullptr) list.add_accesses(work_.planned, work_.buffers, *walk_);
  return list;
}

std::string write_element(const job& work, std::string_view result) {
  return write_function({result, "element(IN(Params) params, IN(Inputs) inputs)",
                         members_of("inputs", work.planned.sources.size())},
                        work.planned.element, work.device.traits());
}

}  // namespace fusile::gpu
