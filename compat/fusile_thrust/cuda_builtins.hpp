#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <type_traits>

#include <fusile/evaluation.hpp>

// What nvcc declares in every file, and Thrust programs so use without a header.

#ifndef __CUDACC__

namespace fusile::compat::cuda_builtins {

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
#ifdef __clang__
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
#else
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
#endif
}

template <class T>
T atomicSub(T* address, std::type_identity_t<T> value) {
  return atomicAdd(address, T{} - value);
}

template <std::integral T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

template <class T>
T atomicExch(T* address, std::type_identity_t<T> value) {
  T before;
  __atomic_exchange(address, &value, &before, __ATOMIC_RELAXED);
  return before;
}

/// Counts up to `limit`, and then starts again from 0.
inline unsigned atomicInc(unsigned* address, unsigned limit) {
  unsigned before = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (
      !std::atomic_ref(*address).compare_exchange_weak(before, before >= limit ? 0 : before + 1)) {
  }
  return before;
}

/// Counts down to 0, and then starts again from `limit`.
inline unsigned atomicDec(unsigned* address, unsigned limit) {
  unsigned before = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (!std::atomic_ref(*address).compare_exchange_weak(before, std::min(before - 1, limit))) {
  }
  return before;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators.
#define FUSILE_ATOMIC(name, builtin)                  \
  template <std::integral T>                          \
  T name(T* address, std::type_identity_t<T> value) { \
    return builtin(address, value, __ATOMIC_RELAXED); \
  }
#define FUSILE_ATOMIC_EXTREME(name, sign)                                                          \
  template <std::integral T>                                                                       \
  T name(T* address, std::type_identity_t<T> value) {                                              \
    T before = __atomic_load_n(address, __ATOMIC_RELAXED);                                         \
    while (value sign before && !std::atomic_ref(*address).compare_exchange_weak(before, value)) { \
    }                                                                                              \
    return before;                                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_ATOMIC(atomicAnd, __atomic_fetch_and)
FUSILE_ATOMIC(atomicOr, __atomic_fetch_or)
FUSILE_ATOMIC(atomicXor, __atomic_fetch_xor)
#ifdef __clang__
FUSILE_ATOMIC(atomicMin, __atomic_fetch_min)
FUSILE_ATOMIC(atomicMax, __atomic_fetch_max)
#else
FUSILE_ATOMIC_EXTREME(atomicMin, <)
FUSILE_ATOMIC_EXTREME(atomicMax, >)
#endif
#undef FUSILE_ATOMIC
#undef FUSILE_ATOMIC_EXTREME

/// Waits for all devices. Errors are thrown, so the result is always 0, which is `cudaSuccess`. It
/// takes a pack, so that the runtime's function wins.
template <class... None>
  requires(sizeof...(None) == 0)
int cudaDeviceSynchronize(None... /*none*/) {
  fusile::synchronize();
  return 0;
}

}  // namespace fusile::compat::cuda_builtins

using namespace fusile::compat::cuda_builtins;  // NOLINT(google-global-names-in-headers)

#endif
