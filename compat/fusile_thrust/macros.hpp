#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier): they are CUDA's.
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __forceinline__
#define __forceinline__ inline
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

#define _CCCL_HOST
#define _CCCL_DEVICE
#define _CCCL_HOST_DEVICE
#define _CCCL_FORCEINLINE inline
#define _CCCL_EXEC_CHECK_DISABLE
#define _CCCL_HAS_CUDA_COMPILER() 0
#define _CCCL_CUDA_COMPILATION() 0
// NOLINTEND(bugprone-reserved-identifier)

// Programs test these with #if, where a name that is not defined counts as 0.
// NOLINTBEGIN(modernize-macro-to-enum)

// The release whose interface this follows.
#define THRUST_MAJOR_VERSION 3
#define THRUST_MINOR_VERSION 0
#define THRUST_SUBMINOR_VERSION 0
#define THRUST_PATCH_NUMBER 0
#define THRUST_VERSION 300000
#define CCCL_MAJOR_VERSION 3
#define CCCL_MINOR_VERSION 0
#define CCCL_PATCH_VERSION 0
#define CCCL_VERSION 3000000

#define THRUST_DEVICE_SYSTEM_CUDA 1
#define THRUST_DEVICE_SYSTEM_OMP 2
#define THRUST_DEVICE_SYSTEM_TBB 3
#define THRUST_DEVICE_SYSTEM_CPP 4

#define THRUST_HOST_SYSTEM_CPP 1
#define THRUST_HOST_SYSTEM_OMP 2
#define THRUST_HOST_SYSTEM_TBB 3

// Code for any other system calls into that system's runtime. Neither choice moves any work.
#ifndef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#endif
#ifndef THRUST_HOST_SYSTEM
#define THRUST_HOST_SYSTEM THRUST_HOST_SYSTEM_CPP
#endif

#if __cplusplus > 202002L
#define THRUST_CPP_DIALECT 2023
#else
#define THRUST_CPP_DIALECT 2020
#endif

#define THRUST_UNKNOWN 0
#define THRUST_FALSE 0
#define THRUST_TRUE 1

#ifdef _OPENMP
#define THRUST_DEVICE_COMPILER_IS_OMP_CAPABLE THRUST_TRUE
#else
#define THRUST_DEVICE_COMPILER_IS_OMP_CAPABLE THRUST_FALSE
#endif

// NOLINTEND(modernize-macro-to-enum)

#define THRUST_NS_QUALIFIER ::thrust
#define THRUST_NAMESPACE_BEGIN namespace thrust {
#define THRUST_NAMESPACE_END }
#define THRUST_FWD(x) static_cast<decltype(x)&&>(x)
#define THRUST_STATIC_ASSERT(condition) static_assert(condition)
#define THRUST_STATIC_ASSERT_MSG(condition, message) static_assert(condition, message)
#define THRUST_UNUSED_VAR(x) static_cast<void>(x)
