#pragma once

#include <vector>

#include "graph/function.hpp"

// The loops and branches of a function, and what its instructions need of each other.
namespace fusile::graph {

/// The positions of the parts of a loop or a branch.
struct region {
  /// A loop's variables lie from here up to `begin`. For a branch it is `begin`.
  std::uint32_t first;
  std::uint32_t begin;
  /// The `loop_while` or the `if_else`.
  std::uint32_t middle;
  std::uint32_t end;
  /// A branch's `phi`s lie after `end`, up to here. For a loop it is one past `end`.
  std::uint32_t after;

  /// The `loop_next` of one of the loop's variables.
  std::uint32_t next_of(std::uint32_t variable) const { return end - (begin - variable); }
};

/// The region whose first instruction is at this position.
region region_at(const function& code, std::uint32_t first);

/// For each instruction, those that must be kept with it: its operands, and the structure of the
/// region that it lies in or belongs to. A loop's variable also needs its next value.
using dependency_lists = std::vector<small_vector<std::uint32_t, 4>>;
dependency_lists dependencies_of(const function& code);

/// Whether each instruction can be reached from `starts` along `edges`.
std::vector<bool> reachable(const dependency_lists& edges, std::vector<std::uint32_t> starts);

/// Drops the instructions that neither a result nor an effect needs.
void remove_dead_code(function& code);

}  // namespace fusile::graph
