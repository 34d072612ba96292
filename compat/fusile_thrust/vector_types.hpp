#pragma once

// CUDA's `float2` and its kin, which nvcc declares in every file. A program for another compiler
// may have its own, so only fusile-c++ declares them.

#if defined(FUSILE_DECLARES_VECTOR_TYPES) && __has_include(<vector_functions.h>)
#include <vector_functions.h>
#elif defined(FUSILE_DECLARES_VECTOR_TYPES)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define FUSILE_VECTOR_TYPES(name, T)                                            \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_VECTOR_TYPES(char, signed char)
FUSILE_VECTOR_TYPES(uchar, unsigned char)
FUSILE_VECTOR_TYPES(short, short)
FUSILE_VECTOR_TYPES(ushort, unsigned short)
FUSILE_VECTOR_TYPES(int, int)
FUSILE_VECTOR_TYPES(uint, unsigned)
FUSILE_VECTOR_TYPES(longlong, long long)
FUSILE_VECTOR_TYPES(ulonglong, unsigned long long)
FUSILE_VECTOR_TYPES(float, float)
FUSILE_VECTOR_TYPES(double, double)

#undef FUSILE_VECTOR_TYPES

#endif
