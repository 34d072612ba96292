#include "cuda/api.hpp"

#include "base/fail.hpp"

namespace fusile::cuda {

const driver_api& api() {
  // Never destroyed, as a static array may need it after main returns.
  static const driver_api& loaded = *new driver_api;
  return loaded;
}

void check(CUresult result, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  if (result == CUDA_ERROR_DEINITIALIZED) {
    fail("the program is exiting, and CUDA with it; do this work before main returns");
  }
  const char* reason = nullptr;
  if (api().cuGetErrorString(result, &reason) != CUDA_SUCCESS) reason = "unknown error";
  const std::string message =
      fmt::format("CUDA cannot {}: {} (error {})", action, reason, static_cast<int>(result));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw out_of_memory(message);
  throw error(message);
}

int attribute_of(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  check(api().cuDeviceGetAttribute(&value, which, device), "describe a device");
  return value;
}

}  // namespace fusile::cuda
