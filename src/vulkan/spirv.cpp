#include "vulkan/spirv.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace fusile::vulkan {
namespace {

// A module is a header, then instructions whose first word holds a length and an opcode.
constexpr std::size_t header_words = 5;
constexpr std::uint32_t op_execution_mode = 16;
constexpr std::uint32_t op_capability = 17;
constexpr std::uint32_t op_decorate = 71;
constexpr std::uint32_t no_contraction = 42;

/// OpConvertFToU, OpConvertFToS, OpConvertSToF, OpConvertUToF and OpFConvert.
constexpr std::array<std::uint32_t, 5> float_conversions{109, 110, 111, 112, 115};

std::uint32_t first_word(std::uint32_t opcode, std::uint32_t length) {
  return length << 16 | opcode;
}
std::uint32_t opcode_in(std::uint32_t word) { return word & 0xffff; }
std::uint32_t length_in(std::uint32_t word) { return word >> 16; }

/// Where the first instruction with `opcode` starts. A module keeps those of one kind together.
std::size_t place_of_first(const std::vector<std::uint32_t>& module, std::uint32_t opcode) {
  std::size_t place = header_words;
  while (opcode_in(module.at(place)) != opcode) place += length_in(module[place]);
  return place;
}

/// The capabilities are numbered in the same order as the modes that need them.
std::uint32_t capability_for(float_rule rule) {
  constexpr std::uint32_t denorm_preserve = 4464;
  return denorm_preserve + static_cast<std::uint32_t>(rule) -
         static_cast<std::uint32_t>(float_rule::keep_subnormals);
}

}  // namespace

void add_float_modes(std::vector<std::uint32_t>& module, std::span<const float_mode> modes) {
  // Every kernel has one mode already: the size of its workgroups.
  const std::size_t place = place_of_first(module, op_execution_mode);
  const std::uint32_t entry_point = module.at(place + 1);

  std::set<std::uint32_t> capabilities;
  for (const auto [rule, bits] : modes) {
    module.insert(module.begin() + place, {first_word(op_execution_mode, 4), entry_point,
                                           static_cast<std::uint32_t>(rule), bits});
    capabilities.insert(capability_for(rule));
  }
  for (const std::uint32_t capability : capabilities) {
    module.insert(module.begin() + header_words, {first_word(op_capability, 2), capability});
  }
}

void keep_conversions(std::vector<std::uint32_t>& module) {
  std::vector<std::uint32_t> decorations;
  for (std::size_t place = header_words; place < module.size(); place += length_in(module[place])) {
    if (std::ranges::count(float_conversions, opcode_in(module[place])) == 0) continue;
    const std::uint32_t result = module.at(place + 2);
    decorations.insert(decorations.end(), {first_word(op_decorate, 3), result, no_contraction});
  }
  module.insert(module.begin() + place_of_first(module, op_decorate), decorations.begin(),
                decorations.end());
}

bool uses_subgroups(std::span<const std::uint32_t> module) {
  // GroupNonUniform, and the seven kinds of its operations. Capabilities come first in a module.
  constexpr std::uint32_t first_of_subgroups = 61;
  constexpr std::uint32_t last_of_subgroups = 68;
  for (std::size_t place = header_words;
       place + 1 < module.size() && opcode_in(module[place]) == op_capability; place += 2) {
    const std::uint32_t capability = module[place + 1];
    if (capability >= first_of_subgroups && capability <= last_of_subgroups) return true;
  }
  return false;
}

}  // namespace fusile::vulkan
