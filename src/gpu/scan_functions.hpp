#pragma once

#include <string>

#include "gpu/program.hpp"

// What kernels/scan.kernel calls, generated from a step.
namespace fusile::gpu {

/// The types in the kernel's `State`: the step's own, then with flags the count of those kept.
dtypes scan_state(const plan::scan& scanning, const traversal& walk);

/// How many 32-bit words hold a state, with its small values sharing words.
std::size_t count_words(const dtypes& state);

/// The words that a thread holds for each element while it waits for earlier tiles.
std::size_t held_words(const plan::step& planned);

std::string write_scan_functions(const job& work, const traversal& walk);

}  // namespace fusile::gpu
