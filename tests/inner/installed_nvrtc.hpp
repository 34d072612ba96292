#pragma once

#include <fusile/error.hpp>

#include "cuda/compiler.hpp"

namespace fusile_test {

/// Whether some installed NVRTC compiles for `sm_<architecture>`. Only for a build with CUDA.
inline bool has_nvrtc_for(int architecture) {
  try {
    const fusile::cuda::nvrtc_compiler found(architecture);
    return true;
  } catch (const fusile::error&) {
    return false;
  }
}

}  // namespace fusile_test
