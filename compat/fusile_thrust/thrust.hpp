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
#include <memory>
#include <tuple>
#include <utility>

#include <fusile/fusile.hpp>
#include <fusile_thrust/algorithms.hpp>
#include <fusile_thrust/cuda_builtins.hpp>
#include <fusile_thrust/cuda_intrinsics.hpp>
#include <fusile_thrust/functional.hpp>
#include <fusile_thrust/host_iterators.hpp>
#include <fusile_thrust/iterators.hpp>
#include <fusile_thrust/macros.hpp>
#include <fusile_thrust/math.hpp>
#include <fusile_thrust/unqualified.hpp>
#include <fusile_thrust/vector_types.hpp>
#include <fusile_thrust/vectors.hpp>

namespace thrust {

using std::addressof, std::max, std::min, std::swap;
using std::get, std::make_pair, std::make_tuple, std::pair, std::tie, std::tuple;
using std::tuple_element, std::tuple_size;

namespace system {
using system_error = fusile::error;
}

using system::system_error;

template <class T>
void swap(const device_reference<T>& a, const device_reference<T>& b) noexcept(false) {
  device_reference<T> first = a;
  device_reference<T> second = b;
  std::swap(first, second);
}

}  // namespace thrust
