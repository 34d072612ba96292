#pragma once

#include <string_view>

#include "lift/bitcode.hpp"
#include "lift/program.hpp"

namespace fusile::lift {

/// The function whose symbol starts with `prefix`, with all that it calls inlined and its local
/// variables in registers as far as they can be.
program extract(const embedded_bitcode& code, std::string_view prefix);

}  // namespace fusile::lift
