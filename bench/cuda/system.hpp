#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <thrust/system/cuda/execution_policy.h>
#include <cuda/functional>

#define PEER_SYSTEM gpu

namespace bench::gpu {

/// What floats are summed in. A GPU's tree of sums is accurate in f32.
using total = float;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
  }
}

inline void wait() { check(cudaStreamSynchronize(nullptr)); }

/// Host memory that the device reaches directly.
template <class T>
std::shared_ptr<T> pinned(std::size_t count) {
  T* first = nullptr;
  check(cudaMallocHost(&first, count * sizeof(T)));
  return {first, cudaFreeHost};
}

template <class Allocator>
auto policy_with(Allocator& scratch) {
  return thrust::cuda::par_nosync(scratch);
}

/// Thrust uses bulk copies only for a function that does not take its arguments' addresses.
template <class Function>
auto copyable(Function function) {
  return cuda::proclaim_copyable_arguments(function);
}

}  // namespace bench::gpu
