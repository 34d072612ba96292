#pragma once

#include <string>

// Ranges that Nsight Systems and Nsight Compute show around launches. A build without NVTX's
// headers has none.
namespace fusile::cuda {

/// Whether a tool has asked NVTX for the program's ranges.
bool has_nvtx_listener();

void begin_nvtx_range(const std::string& name);
void end_nvtx_range();

}  // namespace fusile::cuda
