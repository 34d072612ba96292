#include <array>
#include <cmath>

#include <thrust/reduce.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

#include "../program_inputs.hpp"
#include "statistics.hpp"

namespace bench::PEER_SYSTEM {
namespace {

struct saxpy {
  _CCCL_HOST_DEVICE float operator()(float x, float y) const { return saxpy_factor * x + y; }
};

struct chain {
  _CCCL_HOST_DEVICE float operator()(float x, float y) const {
    return sqrtf(x * x + y * y) * expf(-x) + logf(1 + y);
  }
};

template <class Function>
contender transforming(context& in, std::int64_t size) {
  return array_contender(size, [&in, size](float* out) {
    thrust::transform(in.policy(), in.x.begin(), in.x.begin() + size, in.y.begin(), out,
                      copyable(Function{}));
  });
}

template <class Function>
contender transform(context& in) {
  return transforming<Function>(in, in.size);
}

contender plain_functor(context& in) { return transforming<saxpy>(in, host_functor_size(in.size)); }

struct squared_deviation {
  _CCCL_HOST_DEVICE float operator()(float x) const { return (x - mean) * (x - mean); }
  float mean;
};

contender variance(context& in) {
  return numbers_contender([&in] {
    const float mean = thrust::reduce(in.policy(), in.x.begin(), in.x.end(), total{}) / in.size;
    const float squares = thrust::transform_reduce(
        in.policy(), in.x.begin(), in.x.end(), squared_deviation{mean}, total{}, cuda::std::plus());
    return std::array{squares / in.size};
  });
}

contender five_statistics(context& in) {
  return numbers_contender([&in] {
    return thrust::transform_reduce(in.policy(), in.x.begin(), in.x.end(), statistics_of{},
                                    statistics{}, merge_statistics{})
        .numbers();
  });
}

}  // namespace

std::vector<entry> array_peers() {
  return {
      {"saxpy", "Thrust, fused", transform<saxpy>},
      {"chain", "Thrust, fused", transform<chain>},
      {"host-functor", "Thrust", plain_functor},
      {"variance", "Thrust, 2 passes", variance},
      {"five-statistics", "Thrust, fused", five_statistics},
  };
}

}  // namespace bench::PEER_SYSTEM
