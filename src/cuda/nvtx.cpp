#include "cuda/nvtx.hpp"

#include <cstdlib>

#ifdef FUSILE_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace fusile::cuda {

#ifdef FUSILE_WITH_NVTX
bool has_nvtx_listener() { return std::getenv("NVTX_INJECTION64_PATH") != nullptr; }
void begin_nvtx_range(const std::string& name) { nvtxRangePushA(name.c_str()); }
void end_nvtx_range() { nvtxRangePop(); }
#else
bool has_nvtx_listener() { return false; }
void begin_nvtx_range(const std::string& /*name*/) {}
void end_nvtx_range() {}
#endif

}  // namespace fusile::cuda
