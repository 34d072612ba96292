#include <array>
#include <cmath>
#include <cstring>

#include <thrust/binary_search.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "../program_inputs.hpp"
#include "support.hpp"

namespace bench::PEER_SYSTEM {
namespace {

const thrust::counting_iterator<unsigned> from_zero(0);

contender small_sum(context& in) {
  return numbers_contender([&in] {
    return std::array{thrust::reduce(in.policy(), in.x.begin(), in.x.begin() + small_size)};
  });
}

struct damped {
  _CCCL_HOST_DEVICE float operator()(float old, float added) const { return old * damping + added; }
};

contender small_transforms(context& in) {
  return array_contender(small_size, [&in](float* v) {
    const float* old = in.y.data().get();
    for (int turn = 0; turn < transform_count; ++turn, old = v) {
      thrust::transform(in.policy(), old, old + small_size, in.x.data().get(), v, damped{});
    }
  });
}

struct damped_repeatedly {
  _CCCL_HOST_DEVICE float operator()(float v, float added) const {
    for (int turn = 0; turn < transform_count; ++turn) v = damped{}(v, added);
    return v;
  }
};

contender fused_transforms(context& in) {
  return array_contender(small_size, [&in](float* v) {
    thrust::transform(in.policy(), in.y.begin(), in.y.begin() + small_size, in.x.begin(), v,
                      damped_repeatedly{});
  });
}

struct alignas(16) point {
  float at[dimensions];
};

/// Holds the centres itself, so that a GPU reads them as constants once the loop is unrolled.
struct nearest_centre {
  _CCCL_HOST_DEVICE std::uint8_t operator()(point own) const {
    float least = INFINITY;
    std::uint8_t nearest = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int c = 0; c < centre_count; ++c) {
      float distance = 0;
      for (int d = 0; d < dimensions; ++d) {
        distance += (own.at[d] - centres[c].at[d]) * (own.at[d] - centres[c].at[d]);
      }
      nearest = distance < least ? c : nearest;
      least = distance < least ? distance : least;
    }
    return nearest;
  }

  point centres[centre_count];
};

/// Adds up one part of the points of one centre, into `partials[centre][dimension][part]`.
struct add_part {
  _CCCL_HOST_DEVICE void operator()(unsigned i) const {
    const unsigned centre = i / parts;
    total sums[dimensions] = {};
    for (unsigned at = starts[centre] + i % parts; at < starts[centre + 1]; at += parts) {
      const point own = points[order[at]];
      for (int d = 0; d < dimensions; ++d) sums[d] += own.at[d];
    }
    for (int d = 0; d < dimensions; ++d) {
      partials[(centre * dimensions + d) * parts + i % parts] = sums[d];
    }
  }

  const point* points;
  const unsigned* order;
  const unsigned* starts;
  unsigned parts;
  total* partials;
};

struct row_of {
  _CCCL_HOST_DEVICE unsigned operator()(unsigned i) const { return i / length; }

  unsigned length;
};

struct moved_centre {
  _CCCL_HOST_DEVICE float operator()(unsigned i) const {
    const unsigned members = starts[i / dimensions + 1] - starts[i / dimensions];
    return members > 0 ? sums[i] / members : old[i];
  }

  const unsigned* starts;
  const total* sums;
  const float* old;
};

// Sorts the points' numbers by a one-byte label, and adds up each centre's points in two stages.
contender k_means(context& in) {
  constexpr unsigned coordinates = centre_count * dimensions;
  constexpr unsigned points_in_part = 64;
  const std::int64_t count = point_count(in.size);
  const unsigned parts = count / (centre_count * points_in_part) + 1;
  const auto* points = reinterpret_cast<const point*>(in.x.data().get());
  nearest_centre nearest{};
  std::memcpy(nearest.centres, in.host.y.data(), sizeof nearest.centres);
  const auto labels = device_buffer<std::uint8_t>(count);
  const auto order = device_buffer<unsigned>(count);
  const auto starts = device_buffer<unsigned>(centre_count + 1);
  const auto partials = device_buffer<total>(coordinates * parts);
  const auto sums = device_buffer<total>(coordinates);

  return array_contender(coordinates, [=, &in](float* centres) {
    thrust::transform(in.policy(), points, points + count, address(labels), copyable(nearest));
    thrust::sequence(in.policy(), order->begin(), order->end());
    thrust::sort_by_key(in.policy(), labels->begin(), labels->end(), order->begin());
    thrust::lower_bound(in.policy(), labels->begin(), labels->end(), from_zero,
                        from_zero + centre_count + 1, starts->begin());
    thrust::for_each_n(in.policy(), from_zero, centre_count * parts,
                       add_part{points, address(order), address(starts), parts, address(partials)});
    const auto rows = thrust::make_transform_iterator(from_zero, row_of{parts});
    thrust::reduce_by_key(in.policy(), rows, rows + coordinates * parts, partials->begin(),
                          thrust::make_discard_iterator(), sums->begin());
    thrust::transform(in.policy(), from_zero, from_zero + coordinates, centres,
                      moved_centre{address(starts), address(sums), in.y.data().get()});
  });
}

struct smoothed {
  _CCCL_HOST_DEVICE float operator()(unsigned i) const {
    const bool is_inside = i / side - 1 < side - 2 && i % side - 1 < side - 2;
    if (!is_inside) return plate[i];
    return (plate[i - side] + plate[i + side] + plate[i - 1] + plate[i + 1]) * 0.25F;
  }

  const float* plate;
  unsigned side;
};

contender heat(context& in) {
  const auto side = static_cast<unsigned>(plate_side(in.size));
  return array_contender(side * side, [&in, side](float* out) {
    thrust::transform(in.policy(), from_zero, from_zero + side * side, out,
                      smoothed{in.x.data().get(), side});
  });
}

}  // namespace

std::vector<entry> program_peers() {
  return {
      {"small-sum", "Thrust", small_sum},
      {"small-transforms", "Thrust", small_transforms},
      {"small-transforms", "Thrust, fused", fused_transforms},
      {"k-means", "Thrust", k_means},
      {"heat", "Thrust", heat},
  };
}

}  // namespace bench::PEER_SYSTEM
