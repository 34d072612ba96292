#pragma once

#include <cstdint>
#include <vector>

#include "plan/survey.hpp"

namespace fusile::plan {

/// A surveyed graph, parted into what decides its schedule and what only passes through it.
struct signature {
  /// False if the graph draws random numbers: its place in their stream never comes again.
  bool read(const survey& nodes);

  std::vector<std::uint64_t> words;

  /// They point into the graph's nodes.
  std::vector<const scalar*> scalars;
};

}  // namespace fusile::plan
