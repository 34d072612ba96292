#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "gpu/driver.hpp"
#include "vulkan/spirv.hpp"

// From the kernel dialect to SPIR-V. None of it needs a device.
namespace fusile::vulkan {

/// The kernel dialect as GLSL. Unless the device `splits_subgroups`, each must be exactly one warp.
std::string prelude(const gpu::device_traits& assumed, bool uses_f64);

/// All that `compile_glsl` depends on besides its source.
std::string compiler_identity(std::span<const float_mode> modes);

/// A compute shader for Vulkan 1.2. Throws `error` with the compiler's log on failure.
std::vector<std::byte> compile_glsl(const std::string& source, std::span<const float_mode> modes);

}  // namespace fusile::vulkan
