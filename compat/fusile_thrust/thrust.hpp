#pragma once

// Thrust's interface on Fusile: see docs/from-thrust.md.

#include <algorithm>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <limits>
#include <tuple>
#include <utility>

#include <fusile/fusile.hpp>
#include <fusile_thrust/algorithms.hpp>
#include <fusile_thrust/functional.hpp>
#include <fusile_thrust/host_iterators.hpp>
#include <fusile_thrust/iterators.hpp>
#include <fusile_thrust/vectors.hpp>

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
// NOLINTEND(bugprone-reserved-identifier)

// The release whose interface this follows. Programs test these with #if.
// NOLINTBEGIN(modernize-macro-to-enum)
#define THRUST_MAJOR_VERSION 3
#define THRUST_MINOR_VERSION 0
#define THRUST_SUBMINOR_VERSION 0
#define THRUST_PATCH_NUMBER 0
#define THRUST_VERSION 300000
// NOLINTEND(modernize-macro-to-enum)

namespace thrust {

using std::get, std::make_pair, std::make_tuple, std::pair, std::tie, std::tuple;
using std::max, std::min, std::swap;
using std::tuple_element, std::tuple_size;

namespace system {
using system_error = fusile::error;
}

using system::system_error;

template <class T>
void swap(device_reference<T> a, device_reference<T> b) noexcept(false) {
  std::swap(a, b);
}

}  // namespace thrust
