// The kernel dialect as GLSL. src/cuda/prelude.cuh defines the same names. The driver puts the
// version, USES_F64, WARP_SIZE, SPLITS_SUBGROUPS, CONVERTS_HALVES and HAS_MATRIX_UNITS before this
// text, and adds the float execution modes to the SPIR-V.

#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#if WARP_SIZE > 1
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#endif

#if CONVERTS_HALVES || HAS_MATRIX_UNITS
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#if HAS_MATRIX_UNITS
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix : require

// Matrices of 16 by 16 that a warp holds together. The last argument of a load or a store tells
// whether they lie column by column.
#define FactorMatrix fcoopmatNV<16, gl_ScopeSubgroup, 16, 16>
#define TotalMatrix fcoopmatNV<32, gl_ScopeSubgroup, 16, 16>
#define load_cooperative coopMatLoadNV
#define store_cooperative coopMatStoreNV
#define mul_add_cooperative coopMatMulAddNV
#endif

#define u8 uint8_t
#define u16 uint16_t
#define u32 uint
#define u64 uint64_t
#define i8 int8_t
#define i16 int16_t
#define i32 int
#define i64 int64_t
#define f32 float
#define u32x2 uvec2
#define u32x4 uvec4
#define u64x2 u64vec2
#define f32x4 vec4
#define LANE(vector, i) vector[i]

#define GROUP_SIZE 256
#define THREAD_INDEX gl_LocalInvocationID.x
#define GROUP_IN_PIECE gl_WorkGroupID.x

layout(local_size_x = GROUP_SIZE) in;

#define PARAMETER_BLOCK layout(std140, set = 0, binding = 0) uniform ParameterBlock { Params params; };
#define KERNEL PARAMETER_BLOCK void main()
#define FUNCTION
#define IN(T) const T
#define INOUT(T) inout T
#define SHARED shared
#define UNROLL [[unroll]]
#define NO_UNROLL [[dont_unroll]]
#define EXACT precise

#define make_u32x2 uvec2
#define make_u32x4 uvec4
u64 make_u64(u32 low, u32 high) { return packUint2x32(uvec2(low, high)); }
u32 high_half(u64 x) { return unpackUint2x32(x).y; }

u32 multiply_high(u32 a, u32 b) {
  u32 high, low;
  umulExtended(a, b, high, low);
  return high;
}

#define difference(a, b) ((a) - (b))
#define end_of_loads()

#if CONVERTS_HALVES
f32 half_to_float(u16 bits) { return f32(uint16BitsToFloat16(bits)); }

// NVIDIA's compiler drops a conversion there and back, even if exact. A zero that it cannot know parts the two.
u16 float_to_half(f32 x) { return float16BitsToUint16(float16_t(x)) ^ u16(gl_WorkGroupID.z); }
#endif

// Mesa 22.3 orders an i64 that was widened from an i32 wrongly against a constant. It leaves these
// unsigned numbers, which have the same order, alone.
u64 comparable(i64 x) { return u64(x) ^ 0x8000000000000000ul; }

#define f32_from_bits uintBitsToFloat
#define bits_of_f32 floatBitsToUint

#if USES_F64
#define f64 double
#define f64x2 dvec2
#define f64_from_bits uint64BitsToDouble
#define bits_of_f64 doubleBitsToUint64
#endif

// The stated alignment is what lets a driver move a vector with one instruction.
#define MEMORY_ACCESS(T, size, Pointer, load, store)                                        \
  layout(buffer_reference, std430, buffer_reference_align = size) buffer Pointer { T at; }; \
  T load(u64 address) { return Pointer(address).at; }                                       \
  void store(u64 address, T value) { Pointer(address).at = value; }
MEMORY_ACCESS(u8, 1, PointerToU8, load_u8, store_u8)
MEMORY_ACCESS(u16, 2, PointerToU16, load_u16, store_u16)
MEMORY_ACCESS(u32, 4, PointerToU32, load_u32, store_u32)
MEMORY_ACCESS(u64, 8, PointerToU64, load_u64, store_u64)
MEMORY_ACCESS(u32x2, 8, PointerToU32x2, load_u32x2, store_u32x2)
MEMORY_ACCESS(u32x4, 16, PointerToU32x4, load_u32x4, store_u32x4)
#undef MEMORY_ACCESS

// GLSL has no such hint.
void prefetch(u64 address) {}

// What other workgroups of the same launch write. Each access is whole, but orders no other. Only
// devices with forward progress, whose aligned 64-bit accesses do not tear, use the wider pair.
layout(buffer_reference, std430, buffer_reference_align = 4) coherent volatile buffer FreshU32 { u32 at; };
layout(buffer_reference, std430, buffer_reference_align = 8) coherent volatile buffer FreshU64 { u64 at; };
u32 load_fresh_u32(u64 address) { return FreshU32(address).at; }
u64 load_fresh_u64(u64 address) { return FreshU64(address).at; }
void store_fresh_u32(u64 address, u32 value) { FreshU32(address).at = value; }
void store_fresh_u64(u64 address, u64 value) { FreshU64(address).at = value; }

// SPIRV-Cross 1.3.239 finds the Metal address space of an atomic only through a const parameter.
// Atomics of floats and of 64 bits need optional features; see runtime::atomic_support.
#define ATOMIC(T, Pointer, name, operation)                                  \
  T name(const Pointer place, T value) { return operation(place.at, value); } \
  T name(u64 address, T value) { return name(Pointer(address), value); }
#define COMPARE_EXCHANGE(T, Pointer, name)                                                             \
  T name(const Pointer place, T expected, T value) { return atomicCompSwap(place.at, expected, value); } \
  T name(u64 address, T expected, T value) { return name(Pointer(address), expected, value); }
layout(buffer_reference, std430, buffer_reference_align = 4) buffer PointerToI32 { i32 at; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer PointerToF32 { f32 at; };
ATOMIC(u32, PointerToU32, atomic_add_u32, atomicAdd)
ATOMIC(u32, PointerToU32, atomic_min_u32, atomicMin)
ATOMIC(u32, PointerToU32, atomic_max_u32, atomicMax)
ATOMIC(i32, PointerToI32, atomic_min_i32, atomicMin)
ATOMIC(i32, PointerToI32, atomic_max_i32, atomicMax)
ATOMIC(u64, PointerToU64, atomic_add_u64, atomicAdd)
ATOMIC(f32, PointerToF32, atomic_add_f32, atomicAdd)
COMPARE_EXCHANGE(u32, PointerToU32, compare_exchange_u32)
COMPARE_EXCHANGE(u64, PointerToU64, compare_exchange_u64)
#if USES_F64
layout(buffer_reference, std430, buffer_reference_align = 8) buffer PointerToF64 { f64 at; };
ATOMIC(f64, PointerToF64, atomic_add_f64, atomicAdd)
#endif
#undef ATOMIC
#undef COMPARE_EXCHANGE

#define SHARED_ADD atomicAdd
#define SHARED_MAX atomicMax
#define SHARED_COMPARE_EXCHANGE atomicCompSwap

// Every thread of a warp must make these calls together. A warp is a subgroup, or with SPLITS_SUBGROUPS
// an aligned part of one. Without that, a driver can see that a shuffle gives all lanes one value.
#if WARP_SIZE > 1
#define FIRST_LANE (SPLITS_SUBGROUPS != 0 ? gl_SubgroupInvocationID & ~(WARP_SIZE - 1u) : 0u)
u32 warp_shuffle(u32 value, u32 lane) { return subgroupShuffle(value, FIRST_LANE + (lane & (WARP_SIZE - 1))); }
u32 warp_ballot(bool vote) {
  return subgroupBallot(vote)[FIRST_LANE / 32u] >> FIRST_LANE % 32u & ~0u >> (32 - WARP_SIZE);
}
void warp_barrier() {
  subgroupMemoryBarrierShared();
  subgroupBarrier();
}

// The address of a report makes a launch a trial; see src/vulkan/trial.hpp. It shows whether
// consecutive threads really form warps, and whether a loop runs to its end.
layout(push_constant) uniform Trial { u64 report; u64 turns; } trial;

void report_trial() {
  u32 lane = gl_SubgroupInvocationID;
  u32 present = subgroupBallot(true)[lane / 32u];
  UNROLL for (u32 level = 0u; 1u << level < WARP_SIZE; ++level) {
    u32 stride = 1u << level;
    bool is_present = (present >> (lane ^ stride) % 32u & 1u) != 0u;
    u32 partner = subgroupShuffle(THREAD_INDEX, is_present ? lane ^ stride : lane);
    if (partner != (THREAD_INDEX ^ stride) || ((lane ^ THREAD_INDEX) & stride) != 0u) {
      store_u32(trial.report + 4u * level, 1u);
    }
  }
  if (lane >= WARP_SIZE) store_u32(trial.report + 20u, 1u);
  if (THREAD_INDEX == 0u) {
    u32 result = 1u;
    NO_UNROLL for (u32 turn = 0u; turn < u32(trial.turns); ++turn) result = 5u * result + 2u;
    store_u32(trial.report + 24u, result);
  }
}

#define WARP_KERNEL            \
  PARAMETER_BLOCK              \
  void run_kernel();           \
  void main() {                \
    if (trial.report != 0ul) { \
      report_trial();          \
    } else {                   \
      run_kernel();            \
    }                          \
  }                            \
  void run_kernel()
#else
#define WARP_KERNEL KERNEL
u32 warp_shuffle(u32 value, u32 lane) { return value; }
u32 warp_ballot(bool vote) { return u32(vote); }
void warp_barrier() {}
#endif

u32 count_bits(u32 bits) { return u32(bitCount(bits)); }
u32 lowest_bit(u32 bits) { return u32(findLSB(bits)); }

// GLSL has barrier under that name. Its functions that round are left alone: see src/math/rounding.cpp.
#define mul_add fma
#define raw_sqrt sqrt
#define raw_abs abs

// Vulkan takes no hint of how many workgroups should be resident.
#define RESIDENT_WARP_KERNEL(groups) WARP_KERNEL
