#pragma once

#include "runtime/shared_library.hpp"

namespace fusile::runtime {

/// The newest libLLVM that is installed. Throws if there is none.
shared_library load_llvm();

}  // namespace fusile::runtime
