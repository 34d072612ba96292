#pragma once

#include <cstddef>
#include <mutex>

#include <thrust/system/omp/execution_policy.h>

#define PEER_SYSTEM openmp

namespace bench::openmp {

/// What floats are summed in. A thread's one running sum stalls in f32, and is no quicker.
using total = double;

/// Every call has finished when it returns.
inline void wait() {}

/// Lets threads share an allocator, as those of Thrust's sorts do.
template <class Allocator>
struct locked {
  using value_type = char;

  char* allocate(std::size_t bytes) {
    const std::scoped_lock lock(mutex);
    return inner->allocate(bytes);
  }

  void deallocate(char* data, std::size_t bytes) {
    const std::scoped_lock lock(mutex);
    inner->deallocate(data, bytes);
  }

  static inline std::mutex mutex;
  Allocator* inner;
};

template <class Allocator>
auto policy_with(Allocator& scratch) {
  return thrust::omp::par(locked<Allocator>{&scratch});
}

template <class Function>
Function copyable(Function function) {
  return function;
}

}  // namespace bench::openmp
