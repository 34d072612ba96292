#include "gpu/parameters.hpp"

#include <fmt/format.h>

namespace fusile::gpu {

using kind = plan::source::kind;

std::size_t scale_of(const plan::source& input) {
  if (input.from == kind::counter) return 1;
  return input.from == kind::philox ? size_of(input.type) / 4 : size_of(input.type);
}

void parameter_list::add(std::span<const named_word> settings) {
  for (const auto& [name, value] : settings) add(value, name);
}

void parameter_list::add_accesses(const plan::step& planned, const runtime::bindings& buffers,
                                  const traversal& walk) {
  const std::size_t rank = planned.lengths.size();
  for (std::size_t axis = 1; axis < rank; ++axis) {
    add(walk.grid[axis], "grid{}", axis);
    add(reciprocal(walk.grid[axis]), "grid{}_reciprocal", axis);
  }
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    const plan::source& input = planned.sources[i];
    const std::uint64_t origin =
        input.from == kind::philox ? input.words.position : buffers.sources[i];
    add(origin + input.at.offset * scale_of(input), "source{}", i);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      add(input.at.strides[axis], "source{}_stride{}", i, axis);
    }
    if (input.from != kind::philox) continue;
    add(input.words.seed, "source{}_seed", i);
    add(input.words.stream, "source{}_stream", i);
  }
  for (std::size_t i = 0; i < planned.targets.size(); ++i) {
    const plan::target& output = planned.targets[i];
    add(buffers.targets[i] + output.at.offset * size_of(output.buffer.type()), "target{}", i);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      add(output.at.strides[axis], "target{}_stride{}", i, axis);
    }
  }
}

void parameter_list::add_scalars_and_tables(const plan::step& planned,
                                            const runtime::bindings& buffers) {
  for (std::size_t i = 0; i < planned.tables.size(); ++i) add(buffers.tables[i], "table{}", i);
  const scalars& numbers = planned.scalars;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (plan::passed_bytes(numbers[i]) == 8) add(numbers[i].bits(), "scalar{}", i);
  }
  for (std::size_t i = 0, halves = 0; i < numbers.size(); ++i) {
    if (plan::passed_bytes(numbers[i]) == 8) continue;
    if (halves % 2 == 0) words_.push_back(0);
    words_.back() |= numbers[i].bits() << (32 * (halves++ % 2));
    if (declares_) members_ += fmt::format("  u32 scalar{};\n", i);
  }
}

void parameter_list::add(std::uint64_t word, const char* pattern, std::size_t first,
                         std::size_t second) {
  words_.push_back(word);
  if (declares_) members_ += "  u64 " + fmt::format(fmt::runtime(pattern), first, second) + ";\n";
}

}  // namespace fusile::gpu
