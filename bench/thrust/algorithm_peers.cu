#include <array>

#include <thrust/copy.h>
#include <thrust/extrema.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "algorithm_data.hpp"

namespace bench::PEER_SYSTEM {
namespace {

struct product {
  _CCCL_HOST_DEVICE total operator()(thrust::tuple<float, float> pair) const {
    return thrust::get<0>(pair) * thrust::get<1>(pair);
  }
};

contender scan_product(context& in) {
  return array_contender(in.size, [&in](float* out) {
    const auto products = thrust::make_transform_iterator(
        thrust::make_zip_iterator(in.x.begin(), in.y.begin()), product{});
    thrust::inclusive_scan(in.policy(), products, products + in.size, out);
  });
}

contender copy_if(context& in) {
  const auto out = device_buffer<float>(in.size);
  const auto count = std::make_shared<std::size_t>();
  const auto run = [=, &in] {
    *count = thrust::copy_if(in.policy(), in.x.begin(), in.x.end(), out->begin(), is_low{}) -
             out->begin();
  };
  return {run, [=] { return list(fetch(*out, *count)); }};
}

contender reduce_by_key(context& in) {
  const auto keys = tabulated(in, position_over{run_length});
  const auto distinct = device_buffer<word>(in.size);
  const auto sums = device_buffer<float>(in.size);
  const auto count = std::make_shared<std::size_t>();
  const auto run = [=, &in] {
    const auto ends = thrust::reduce_by_key(in.policy(), keys->begin(), keys->end(), in.x.begin(),
                                            distinct->begin(), sums->begin());
    *count = ends.first - distinct->begin();
  };
  return {run, [=] { return list(fetch(*distinct, *count), fetch(*sums, *count)); }};
}

contender minmax_element(context& in) {
  return numbers_contender([&in] {
    const auto found = thrust::minmax_element(in.policy(), in.x.begin(), in.x.end());
    return std::array{found.first - in.x.begin(), found.second - in.x.begin()};
  });
}

contender stable_partition(context& in) {
  return in_place_contender(in, [&in](auto first, auto last) {
    thrust::stable_partition(in.policy(), first, last, is_low{});
  });
}

struct is_nearer_the_middle {
  _CCCL_HOST_DEVICE bool operator()(float a, float b) const {
    return fabsf(a - middle) < fabsf(b - middle);
  }
};

contender sort_comparator(context& in) {
  return in_place_contender(in, [&in](auto first, auto last) {
    thrust::stable_sort(in.policy(), first, last, is_nearer_the_middle{});
  });
}

}  // namespace

std::vector<entry> algorithm_peers() {
  return {
      {"scan-product", "Thrust, fused", scan_product},
      {"copy-if", "Thrust", copy_if},
      {"reduce-by-key", "Thrust", reduce_by_key},
      {"minmax-element", "Thrust", minmax_element},
      {"stable-partition", "Thrust", stable_partition},
      {"sort-comparator", "Thrust", sort_comparator},
  };
}

}  // namespace bench::PEER_SYSTEM
