#pragma once

#include <cstdint>
#include <string>

/// What a test can see and set of fake_cuda.cpp. The library exports one, as `fake_cuda`.
struct fake_cuda_state {
  /// While more than this is allocated, launches and `cublasCreate` find no memory.
  std::uint64_t room = UINT64_MAX;

  /// Set these before the first use of a device. NVRTC's version is 12.4.
  int driver_version = 12040;
  int architecture = 90;
  int nvrtc_architecture = 90;

  std::uint64_t allocated_bytes = 0;
  int launches = 0;
  int queries = 0;
  int last_compute_type = 0;

  /// NVRTC's first option, and what the driver was last given: "cubin" or "PTX".
  std::string last_target;
  std::string last_module;

  /// Does what `cudaDeviceReset` does.
  void (*reset)() = nullptr;
};
