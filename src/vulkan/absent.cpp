#include "base/fail.hpp"
#include "vulkan/backend.hpp"

// The whole back end, in a build without Vulkan's headers or glslang.
namespace fusile::vulkan {

runtime::backend backend() {
  return {.name = "Vulkan",
          .owns = [](std::string_view /*id*/) { return false; },
          .discover = []() -> runtime::discovery {
            fail(
                "Fusile was built without it; install Vulkan's headers and glslang 12 or later, "
                "and build it again");
          }};
}

}  // namespace fusile::vulkan
