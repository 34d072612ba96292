#pragma once

#include "gpu/driver.hpp"
#include "vulkan/adapter.hpp"

namespace fusile::vulkan {

/// What kernels may assume of `device`, and the sizes that suit its vendor's registers.
gpu::device_traits traits_of(const adapter& device);

}  // namespace fusile::vulkan
