#pragma once

#include <array>
#include <cmath>

#include "support.hpp"

// The five statistics as one reduction.
namespace bench::PEER_SYSTEM {

struct statistics {
  float least = INFINITY;
  float greatest = -INFINITY;
  total sum = 0;
  total squares = 0;
  unsigned count = 0;

  std::array<double, 5> numbers() const {
    return {least, greatest, sum, squares, static_cast<double>(count)};
  }
};

struct statistics_of {
  _CCCL_HOST_DEVICE statistics operator()(float x) const {
    return {x, x, x, x * x, x > count_threshold};
  }
};

// On a CPU, `fminf` would be a call into libm.
struct merge_statistics {
  _CCCL_HOST_DEVICE statistics operator()(const statistics& a, const statistics& b) const {
    return {a.least < b.least ? a.least : b.least,
            a.greatest > b.greatest ? a.greatest : b.greatest, a.sum + b.sum, a.squares + b.squares,
            a.count + b.count};
  }
};

}  // namespace bench::PEER_SYSTEM
