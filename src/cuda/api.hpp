#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <cuda.h>

#include "gpu/fork_guard.hpp"
#include "runtime/shared_library.hpp"

namespace fusile::cuda {

// cuda.h renames some functions to a later version, such as cuMemAlloc to cuMemAlloc_v2. A macro's
// argument is expanded before it is passed on, so the symbol is the one that has the declared type.
#define FUSILE_QUOTE(text) #text
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define FUSILE_CUDA_FUNCTION(name) \
  decltype(&::name) name = file.function<decltype(&::name)>(FUSILE_QUOTE(name))
// NOLINTEND(bugprone-macro-parentheses)

/// The functions of the CUDA driver, which is loaded at run time.
struct driver_api {
  runtime::shared_library file{std::vector<std::string>{"libcuda.so.1"}};
  gpu::fork_guard process{"CUDA"};
  FUSILE_CUDA_FUNCTION(cuCtxPopCurrent);
  FUSILE_CUDA_FUNCTION(cuCtxPushCurrent);
  FUSILE_CUDA_FUNCTION(cuDeviceGet);
  FUSILE_CUDA_FUNCTION(cuDeviceGetAttribute);
  FUSILE_CUDA_FUNCTION(cuDeviceGetCount);
  FUSILE_CUDA_FUNCTION(cuDeviceGetName);
  FUSILE_CUDA_FUNCTION(cuDevicePrimaryCtxRelease);
  FUSILE_CUDA_FUNCTION(cuDevicePrimaryCtxRetain);
  FUSILE_CUDA_FUNCTION(cuDeviceTotalMem);
  FUSILE_CUDA_FUNCTION(cuDriverGetVersion);
  FUSILE_CUDA_FUNCTION(cuEventCreate);
  FUSILE_CUDA_FUNCTION(cuEventDestroy);
  // The headers of CUDA 13 would name a version that drivers before 12.8 lack.
  CUresult (*elapsed_time)(float*, CUevent,
                           CUevent) = file.function<decltype(elapsed_time)>("cuEventElapsedTime");
  FUSILE_CUDA_FUNCTION(cuEventQuery);
  FUSILE_CUDA_FUNCTION(cuEventRecord);
  FUSILE_CUDA_FUNCTION(cuEventSynchronize);
  FUSILE_CUDA_FUNCTION(cuGetErrorString);
  FUSILE_CUDA_FUNCTION(cuInit);
  FUSILE_CUDA_FUNCTION(cuLaunchKernel);
  FUSILE_CUDA_FUNCTION(cuMemAlloc);
  FUSILE_CUDA_FUNCTION(cuMemFree);
  FUSILE_CUDA_FUNCTION(cuMemFreeHost);
  FUSILE_CUDA_FUNCTION(cuMemHostAlloc);
  FUSILE_CUDA_FUNCTION(cuMemcpyAsync);
  FUSILE_CUDA_FUNCTION(cuMemsetD32Async);
  FUSILE_CUDA_FUNCTION(cuModuleGetFunction);
  FUSILE_CUDA_FUNCTION(cuModuleLoadData);
  FUSILE_CUDA_FUNCTION(cuModuleUnload);
  FUSILE_CUDA_FUNCTION(cuPointerGetAttributes);
  FUSILE_CUDA_FUNCTION(cuStreamCreate);
  FUSILE_CUDA_FUNCTION(cuStreamDestroy);
  FUSILE_CUDA_FUNCTION(cuStreamQuery);
  FUSILE_CUDA_FUNCTION(cuStreamSynchronize);
  FUSILE_CUDA_FUNCTION(cuStreamWaitEvent);
};

#undef FUSILE_CUDA_FUNCTION
#undef FUSILE_QUOTE

/// Loads the driver on first use, and keeps it until the process ends. Throws `error` if that
/// fails.
const driver_api& api();

/// Throws `error` unless `result` is success. `action` completes "CUDA cannot ...".
void check(CUresult result, std::string_view action);

int attribute_of(CUdevice device, CUdevice_attribute which);

}  // namespace fusile::cuda
