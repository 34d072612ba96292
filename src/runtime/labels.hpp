#pragma once

#include <cstdint>
#include <string>

namespace fusile::runtime {

/// The number of this thread's innermost `fusile::label`, or 0 outside any.
std::uint32_t current_label();

/// Empty for 0. Safe from any thread.
std::string name_of_label(std::uint32_t number);

}  // namespace fusile::runtime
