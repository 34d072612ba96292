#include "cpu/job.hpp"

#include "cpu/kernels.hpp"
#include "cpu/philox.hpp"

namespace fusile::cpu {
namespace {

bool stages_philox(const plan::step& planned, std::span<const pattern> patterns) {
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    if (planned.sources[i].from == plan::source::kind::philox && patterns[i].in_memory) return true;
  }
  return false;
}

module_ref request_tiled(const job& work, std::span<const pattern> patterns,
                         tile_definitions define_functions) {
  const auto write_source = [&] {
    ir_writer ir;
    if (stages_philox(work.planned, patterns)) define_philox(ir);
    define_functions(ir, work.planned, patterns);
    return ir.text();
  };
  return work.request(write_source, patterns);
}

}  // namespace

module_ref job::request(const std::function<std::string()>& write_source,
                        std::span<const pattern> patterns) const {
  std::vector<std::uint64_t> words;
  plan::append_structure(planned, words);
  words.push_back(interleaved_turns(planned));
  for (const pattern& known : patterns) {
    words.insert(words.end(),
                 {static_cast<std::uint64_t>(known.lanes), known.in_memory, known.is_fixed});
  }
  return module_ref(prepared.kernels.emplace_back(kernels.request(words, compiler, write_source)));
}

tiled_step::tiled_step(const job& work, tile_definitions define_functions)
    : planned(work.planned),
      cut(planned),
      tiles(planned, cut),
      code(request_tiled(work, tiles.patterns(), define_functions)) {}

void tiled_step::bind(const runtime::launch_arguments& arguments) {
  tiles.bind(arguments, stages_philox(planned, tiles.patterns())
                            ? code.function<philox_function>(philox_name)
                            : nullptr);
}

}  // namespace fusile::cpu
