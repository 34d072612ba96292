#include "cpu/launch.hpp"

#include "cpu/philox.hpp"

namespace fusile::cpu {
namespace {

bool stages_philox(const plan::step& planned, std::span<const pattern> patterns) {
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    if (planned.sources[i].from == plan::source::kind::philox && patterns[i].in_memory) return true;
  }
  return false;
}

}  // namespace

loaded_module& launch::compile(const std::function<std::string()>& write_source,
                               std::span<const pattern> patterns) const {
  std::vector<std::uint64_t>& words = kernels.blank_structure();
  plan::append_structure(planned, words);
  for (const pattern& known : patterns) {
    words.insert(words.end(),
                 {static_cast<std::uint64_t>(known.lanes), known.in_memory, known.is_fixed});
  }
  return static_cast<loaded_module&>(kernels.get(words, compiler, write_source));
}

loaded_module& launch::compile(tile_runner& tiles, tile_definitions define_functions) const {
  const bool needs_philox = stages_philox(planned, tiles.patterns());
  const auto write_source = [&] {
    ir_writer ir;
    if (needs_philox) define_philox(ir);
    define_functions(ir, planned, tiles.patterns());
    return ir.text();
  };
  loaded_module& code = compile(write_source, tiles.patterns());
  if (needs_philox) tiles.set_philox(code.function<philox_function>(philox_name));
  return code;
}

}  // namespace fusile::cpu
