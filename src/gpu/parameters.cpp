#include "gpu/parameters.hpp"

#include <fmt/format.h>

namespace fusile::gpu {

using kind = plan::source::kind;

std::size_t scale_of(const plan::source& input) {
  if (input.from == kind::counter) return 1;
  return input.from == kind::philox ? size_of(input.type) / 4 : size_of(input.type);
}

launch_word start_of(const plan::source& input) {
  launch_word offset(input.at.offset, scale_of(input));
  if (input.from == kind::counter) return offset;
  return offset +
         (input.from == kind::philox ? input.first_word() : launch_word::address_of(input.buffer));
}

launch_word start_of(const plan::target& output) {
  return launch_word::address_of(output.buffer) +
         launch_word(output.at.offset, size_of(output.buffer.type));
}

void parameter_list::add(std::span<const named_word> settings) {
  for (const auto& [name, value] : settings) add(value, name);
}

void parameter_list::add_accesses(const plan::step& planned, const traversal& walk) {
  const std::size_t rank = planned.lengths.size();
  for (std::size_t axis = 1; axis < rank; ++axis) {
    add(walk.grid[axis], "grid{}", axis);
    add(reciprocal(walk.grid[axis]), "grid{}_reciprocal", axis);
  }
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    const plan::source& input = planned.sources[i];
    add(start_of(input), "source{}", i);
    for (std::size_t axis = 0; axis < rank; ++axis)
      add(input.at.strides[axis], "source{}_stride{}", i, axis);
    if (input.from != kind::philox) continue;
    add(input.seed, "source{}_seed", i);
    add(input.stream(), "source{}_stream", i);
  }
  for (std::size_t i = 0; i < planned.targets.size(); ++i) {
    const plan::target& output = planned.targets[i];
    add(start_of(output), "target{}", i);
    for (std::size_t axis = 0; axis < rank; ++axis)
      add(output.at.strides[axis], "target{}_stride{}", i, axis);
  }
}

void parameter_list::add_scalars_and_tables(const plan::step& planned,
                                            std::span<const launch_word> more_tables) {
  std::size_t tables = 0;
  for (const plan::buffer_ref& table : planned.tables)
    add(launch_word::address_of(table), "table{}", tables++);
  for (const launch_word& table : more_tables) add(table, "table{}", tables++);

  const std::vector<plan::scalar_ref>& numbers = planned.scalars;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (plan::passed_bytes(numbers[i].type) == 8) add(numbers[i].bits, "scalar{}", i);
  }
  for (std::size_t i = 0, halves = 0; i < numbers.size(); ++i) {
    if (plan::passed_bytes(numbers[i].type) == 8) continue;
    if (halves % 2 == 0) constants.push_back(0);
    add_to_last({numbers[i].bits, std::uint64_t{1} << (32 * (halves++ % 2))});
    if (declares_) members_ += fmt::format("  u32 scalar{};\n", i);
  }
}

void parameter_list::add(const launch_word& member, const char* pattern, std::size_t first,
                         std::size_t second) {
  constants.push_back(0);
  add_to_last(member);
  if (declares_) members_ += "  u64 " + fmt::format(fmt::runtime(pattern), first, second) + ";\n";
}

void parameter_list::add_to_last(const launch_word& part) {
  constants.back() += part.constant;
  for (const launch_word::term& added : part.terms) terms.emplace_back(constants.size() - 1, added);
}

}  // namespace fusile::gpu
