#pragma once

#include <type_traits>

#include <thrust/tabulate.h>

#include "../algorithm_inputs.hpp"
#include "support.hpp"

// The peers' inputs for the rows of vector algorithms.
namespace bench::PEER_SYSTEM {

using word = std::uint32_t;

struct random_word {
  _CCCL_HOST_DEVICE word operator()(std::int64_t i) const {
    return static_cast<word>(x[i] * word_scale) << 8 ^ static_cast<word>(y[i] * word_scale);
  }
  const float* x;
  const float* y;
};

struct is_low {
  _CCCL_HOST_DEVICE bool operator()(float x) const { return x < middle; }
};

struct position_over {
  _CCCL_HOST_DEVICE word operator()(word i) const { return i / divisor; }
  word divisor;
};

template <class Function>
buffer<word> tabulated(const context& in, Function function) {
  const auto words = device_buffer<word>(in.size);
  thrust::tabulate(words->begin(), words->end(), function);
  return words;
}

/// A copy of the random data of that type.
template <class T>
buffer<T> random_data(const context& in) {
  if constexpr (std::is_same_v<T, word>) {
    return tabulated(in, random_word{in.x.data().get(), in.y.data().get()});
  } else {
    return std::make_shared<thrust::device_vector<float>>(in.x);
  }
}

template <class T>
void restore(T* to, const thrust::device_vector<T>& from) {
  thrust::copy(from.begin(), from.end(), thrust::device_pointer_cast(to));
  wait();
}

/// A contender whose `rearrange(first, last)` works in place on a fresh copy of the random data.
template <class T = float, class Rearrange>
contender in_place_contender(context& in, Rearrange rearrange) {
  const auto original = random_data<T>(in);
  const auto data = random_data<T>(in);
  const auto run = [=] {
    rearrange(data->begin(), data->end());
    wait();
  };
  return {run, [=] { return list(fetch(*data, data->size())); },
          [=] { restore(address(data), *original); }};
}

}  // namespace bench::PEER_SYSTEM
