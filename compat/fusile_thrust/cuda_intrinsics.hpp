#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

// The intrinsics of CUDA that work on one thread's numbers. The quick forms of maths functions are
// the accurate ones here.

#ifndef __CUDACC__

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): they are CUDA's.

// glibc declares these names too, though it exports none of them.
extern "C" {
inline float __cosf(float x) noexcept { return std::cos(x); }
inline float __exp10f(float x) noexcept { return std::pow(10.0F, x); }
inline float __expf(float x) noexcept { return std::exp(x); }
inline float __log10f(float x) noexcept { return std::log10(x); }
inline float __log2f(float x) noexcept { return std::log2(x); }
inline float __logf(float x) noexcept { return std::log(x); }
inline float __powf(float x, float y) noexcept { return std::pow(x, y); }
inline float __sinf(float x) noexcept { return std::sin(x); }
inline float __tanf(float x) noexcept { return std::tan(x); }
inline void __sincosf(float x, float* sine, float* cosine) noexcept {
  *sine = std::sin(x);
  *cosine = std::cos(x);
}
}

namespace fusile::compat::cuda_intrinsics {

inline float __fdividef(float x, float y) { return x / y; }
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fmaf_rn(float x, float y, float z) { return std::fma(x, y, z); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return std::sqrt(x); }
inline float __saturatef(float x) { return x > 0 ? std::fmin(x, 1.0F) : 0; }

inline double normcdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }
inline float normcdff(float x) { return std::erfc(-x / std::numbers::sqrt2_v<float>) / 2; }

inline int __float2int_rn(float x) { return static_cast<int>(std::nearbyint(x)); }
inline int __float2int_rz(float x) { return static_cast<int>(x); }
inline int __float2int_rd(float x) { return static_cast<int>(std::floor(x)); }
inline int __float2int_ru(float x) { return static_cast<int>(std::ceil(x)); }

inline int __float_as_int(float x) { return std::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return std::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return std::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return std::bit_cast<double>(x); }

inline int __popc(unsigned x) { return std::popcount(x); }
inline int __popcll(unsigned long long x) { return std::popcount(x); }
inline int __clz(unsigned x) { return std::countl_zero(x); }
inline int __clzll(unsigned long long x) { return std::countl_zero(x); }
inline int __ffs(unsigned x) { return x == 0 ? 0 : std::countr_zero(x) + 1; }
inline int __ffsll(unsigned long long x) { return x == 0 ? 0 : std::countr_zero(x) + 1; }
inline unsigned __umulhi(unsigned x, unsigned y) { return std::uint64_t{x} * y >> 32U; }

inline unsigned __brev(unsigned x) {
  x = __builtin_bswap32(x);
  x = (x & 0x0F0F0F0FU) << 4U | (x >> 4U & 0x0F0F0F0FU);
  x = (x & 0x33333333U) << 2U | (x >> 2U & 0x33333333U);
  return (x & 0x55555555U) << 1U | (x >> 1U & 0x55555555U);
}

template <class T>
T __ldg(const T* address) {
  return *address;
}

}  // namespace fusile::compat::cuda_intrinsics

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

using namespace fusile::compat::cuda_intrinsics;  // NOLINT(google-global-names-in-headers)

#endif
