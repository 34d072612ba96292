// The kernel dialect as CUDA C++. src/vulkan/prelude.glsl defines the same names.

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using f32 = float;
using f64 = double;
using u32x2 = uint2;
using u32x4 = uint4;
using u64x2 = ulonglong2;
using f32x4 = float4;
using f64x2 = double2;
#define LANE(vector, i) (&(vector).x)[i]

#define GROUP_SIZE 256
#define THREAD_INDEX u32(threadIdx.x)
#define GROUP_IN_PIECE u32(blockIdx.x)

#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP_SIZE) fusile(const Params params)
#define WARP_KERNEL KERNEL
#define RESIDENT_WARP_KERNEL(groups) \
  extern "C" __global__ void __launch_bounds__(GROUP_SIZE, groups) fusile(const Params params)
#define FUNCTION static __device__ __forceinline__
#define IN(T) const T&
#define INOUT(T) T&
#define SHARED __shared__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

// Contraction is off for the whole kernel.
#define EXACT

FUNCTION void barrier() { __syncthreads(); }

// NVRTC would move each load down to its first use, past the branches of the divisions before it.
FUNCTION void end_of_loads() { asm volatile("" ::: "memory"); }

FUNCTION u32x2 make_u32x2(u32 x, u32 y) { return make_uint2(x, y); }
FUNCTION u32x4 make_u32x4(u32 x, u32 y, u32 z, u32 w) { return make_uint4(x, y, z, w); }
FUNCTION u64 make_u64(u32 low, u32 high) { return u64(high) << 32 | low; }
FUNCTION u32 high_half(u64 x) { return u32(x >> 32); }
FUNCTION u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }

// From sm_90, ptxas may drop a negation as it folds two minimums or maximums into one instruction.
// Adding a zero that it cannot know hides every negation from it, in the same one addition.
FUNCTION u32 difference(u32 a, u32 b) { return a - b + blockIdx.z; }
FUNCTION u64 difference(u64 a, u64 b) { return a - b + blockIdx.z; }

FUNCTION i64 comparable(i64 x) { return x; }

FUNCTION f32 f32_from_bits(u32 bits) { return __uint_as_float(bits); }
FUNCTION u32 bits_of_f32(f32 x) { return __float_as_uint(x); }
FUNCTION f64 f64_from_bits(u64 bits) { return __longlong_as_double(i64(bits)); }
FUNCTION u64 bits_of_f64(f64 x) { return u64(__double_as_longlong(x)); }

// A plain cast of the address would give generic loads, which are slower.
#define LOAD(T) \
  FUNCTION T load_##T(u64 address) { return *static_cast<T*>(__cvta_global_to_generic(address)); }
LOAD(u8)
LOAD(u16)
LOAD(u32)
LOAD(u64)
LOAD(u32x2)
LOAD(u32x4)

// Written as assignments, vectors get split into words.
#define STORE(T, form, ...)                                                     \
  FUNCTION void store_##T(u64 address, T v) {                                   \
    asm volatile("st.global." form ";" ::"l"(address), __VA_ARGS__ : "memory"); \
  }
STORE(u8, "u8 [%0], %1", "h"(u16(v)))
STORE(u16, "u16 [%0], %1", "h"(v))
STORE(u32, "u32 [%0], %1", "r"(v))
STORE(u64, "u64 [%0], %1", "l"(v))
STORE(u32x2, "v2.u32 [%0], {%1, %2}", "r"(v.x), "r"(v.y))
STORE(u32x4, "v4.u32 [%0], {%1, %2, %3, %4}", "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w))

FUNCTION void prefetch(u64 address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

// What other workgroups of the same launch write. Each access is whole, but orders no other.
#if __CUDA_ARCH__ >= 700
#define FRESH "relaxed.gpu.global"
#else
#define FRESH "volatile.global"
#endif
FUNCTION u64 load_fresh_u64(u64 address) {
  u64 v;
  asm volatile("ld." FRESH ".u64 %0, [%1];" : "=l"(v) : "l"(address) : "memory");
  return v;
}
FUNCTION u32 load_fresh_u32(u64 address) {
  u32 v;
  asm volatile("ld." FRESH ".u32 %0, [%1];" : "=r"(v) : "l"(address) : "memory");
  return v;
}
FUNCTION void store_fresh_u64(u64 address, u64 v) {
  asm volatile("st." FRESH ".u64 [%0], %1;" ::"l"(address), "l"(v) : "memory");
}
FUNCTION void store_fresh_u32(u64 address, u32 v) {
  asm volatile("st." FRESH ".u32 [%0], %1;" ::"l"(address), "r"(v) : "memory");
}
template <class T> FUNCTION T* global_at(u64 address) {
  return static_cast<T*>(__cvta_global_to_generic(address));
}
FUNCTION u32 atomic_add_u32(u64 address, u32 v) { return atomicAdd(global_at<u32>(address), v); }
FUNCTION u64 atomic_add_u64(u64 address, u64 v) {
  return atomicAdd(global_at<unsigned long long>(address), v);
}
FUNCTION f32 atomic_add_f32(u64 address, f32 v) { return atomicAdd(global_at<f32>(address), v); }
#if __CUDA_ARCH__ >= 600
FUNCTION f64 atomic_add_f64(u64 address, f64 v) { return atomicAdd(global_at<f64>(address), v); }
#endif
FUNCTION u32 atomic_min_u32(u64 address, u32 v) { return atomicMin(global_at<u32>(address), v); }
FUNCTION u32 atomic_max_u32(u64 address, u32 v) { return atomicMax(global_at<u32>(address), v); }
FUNCTION i32 atomic_min_i32(u64 address, i32 v) { return atomicMin(global_at<i32>(address), v); }
FUNCTION i32 atomic_max_i32(u64 address, i32 v) { return atomicMax(global_at<i32>(address), v); }
FUNCTION u32 compare_exchange_u32(u64 address, u32 expected, u32 v) {
  return atomicCAS(global_at<u32>(address), expected, v);
}
FUNCTION u64 compare_exchange_u64(u64 address, u64 expected, u64 v) {
  return atomicCAS(global_at<unsigned long long>(address), expected, v);
}
#define SHARED_ADD(place, v) atomicAdd(&(place), v)
#define SHARED_MAX(place, v) atomicMax(&(place), v)
#define SHARED_COMPARE_EXCHANGE(place, expected, v) atomicCAS(&(place), expected, v)

// Every thread of a warp must make these calls together.
#define WARP_SIZE 32
FUNCTION u32 warp_shuffle(u32 v, u32 lane) { return __shfl_sync(~0u, v, lane); }
FUNCTION u32 warp_ballot(bool vote) { return __ballot_sync(~0u, vote); }
FUNCTION void warp_barrier() { __syncwarp(); }

FUNCTION u32 count_bits(u32 bits) { return __popc(bits); }
FUNCTION u32 lowest_bit(u32 bits) { return __ffs(bits) - 1; }

// CUDA overloads its maths functions for both float types, so those with our names need nothing.
#define UNARY(name, builtin)                      \
  FUNCTION f32 name(f32 x) { return builtin(x); } \
  FUNCTION f64 name(f64 x) { return builtin(x); }

FUNCTION f32 mul_add(f32 a, f32 b, f32 c) { return fmaf(a, b, c); }
FUNCTION f64 mul_add(f64 a, f64 b, f64 c) { return fma(a, b, c); }
UNARY(raw_sqrt, sqrt)
UNARY(raw_abs, fabs)
UNARY(round_even, rint)

// Inline PTX, as cuda_fp16.h would need the toolkit's headers at run time.
FUNCTION f32 half_to_float(u16 bits) {
  f32 result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(bits));
  return result;
}

FUNCTION u16 float_to_half(f32 x) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}

// The rest is for devices with `has_own_maths`.
#if __CUDA_ARCH__ >= 800
FUNCTION f32 minimum(f32 a, f32 b) {
  f32 result;
  asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}

FUNCTION f32 maximum(f32 a, f32 b) {
  f32 result;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}
#else
FUNCTION f32 minimum(f32 a, f32 b) { return a != a || b != b ? a + b : fminf(a, b); }
FUNCTION f32 maximum(f32 a, f32 b) { return a != a || b != b ? a + b : fmaxf(a, b); }
#endif

#undef FRESH
#undef LOAD
#undef STORE
#undef UNARY
