#pragma once

#include <cstdint>

/// What a test can see and set of fake_cuda.cpp. The library exports one, as `fake_cuda`.
struct fake_cuda_state {
  /// While more than this is allocated, launches and `cublasCreate` find no memory.
  std::uint64_t room = UINT64_MAX;

  std::uint64_t allocated_bytes = 0;
  int launches = 0;
  int last_compute_type = 0;

  /// Does what `cudaDeviceReset` does.
  void (*reset)() = nullptr;
};
