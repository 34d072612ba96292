#include <array>

#include <curand_kernel.h>
#include <thrust/iterator/counting_iterator.h>
#include <cub/device/device_reduce.cuh>

#include "../program_inputs.hpp"
#include "../random_inputs.hpp"
#include "../thrust/statistics.hpp"
#include "tables.hpp"

// Each is one pass in CUB, whose result the kernel writes straight to pinned host memory.
namespace bench::gpu {
namespace {

const thrust::counting_iterator<unsigned> from_zero(0);

/// Makes the call `reduce(storage, bytes, result)`, and gives `numbers_of(*result)`.
template <class T, class Reduce, class Numbers>
contender reducing(Reduce reduce, Numbers numbers_of) {
  const auto result = pinned<T>(1);
  std::size_t needed = 0;
  check(reduce(nullptr, needed, result.get()));
  return numbers_contender([=, storage = device_buffer<char>(needed)] {
    std::size_t bytes = storage->size();
    check(reduce(address(storage), bytes, result.get()));
    wait();
    return numbers_of(*result);
  });
}

/// Merges `map(first[i])` for each `i` below `count`. A default T changes no result.
template <class T, class Iterator, class Map, class Merge, class Numbers>
contender map_reducing(Iterator first, unsigned count, Map map, Merge merge, Numbers numbers_of) {
  const auto reduce = [=](void* storage, std::size_t& bytes, T* result) {
    return cub::DeviceReduce::TransformReduce(storage, bytes, first, result, count, merge, map,
                                              T{});
  };
  return reducing<T>(reduce, numbers_of);
}

contender summing(const float* first, unsigned count) {
  const auto reduce = [=](void* storage, std::size_t& bytes, float* result) {
    return cub::DeviceReduce::Sum(storage, bytes, first, result, count);
  };
  return reducing<float>(reduce, [](float sum) { return std::array{sum}; });
}

contender sum(context& in) { return summing(in.x.data().get(), in.size); }

contender small_sum(context& in) { return summing(in.x.data().get(), small_size); }

struct moments {
  __device__ moments operator+(const moments& other) const {
    return {sum + other.sum, squares + other.squares};
  }

  float sum = 0;
  float squares = 0;
};

struct moments_about {
  __device__ moments operator()(float x) const {
    return {x - *origin, (x - *origin) * (x - *origin)};
  }

  const float* origin;
};

// Over the deviations from the first element.
contender variance(context& in) {
  const float* x = in.x.data().get();
  const auto numbers_of = [size = static_cast<double>(in.size)](const moments& all) {
    return std::array{all.squares / size - all.sum / size * all.sum / size};
  };
  return map_reducing<moments>(x, in.size, moments_about{x}, cuda::std::plus(), numbers_of);
}

/// Merges `map(x[i], i)` over four elements, which are one load. Left to itself, CUB loads fewer at
/// a time the larger T is.
template <class T, class Map, class Merge>
struct of_four {
  __device__ T operator()(unsigned pack) const {
    const unsigned first = 4 * pack;
    if (pack < size / 4) {
      const float4 four = reinterpret_cast<const float4*>(x)[pack];
      return Merge{}(Merge{}(Map{}(four.x, first), Map{}(four.y, first + 1)),
                     Merge{}(Map{}(four.z, first + 2), Map{}(four.w, first + 3)));
    }
    T all;
    for (unsigned at = first; at < size; ++at) all = Merge{}(all, Map{}(x[at], at));
    return all;
  }

  const float* x;
  unsigned size;
};

template <class T, class Map, class Merge, class Numbers>
contender reducing_by_fours(context& in, Numbers numbers_of) {
  const of_four<T, Map, Merge> map{in.x.data().get(), static_cast<unsigned>(in.size)};
  return map_reducing<T>(from_zero, (in.size + 3) / 4, map, Merge{}, numbers_of);
}

struct statistics_at {
  __device__ statistics operator()(float x, unsigned /*at*/) const { return statistics_of{}(x); }
};

contender five_statistics(context& in) {
  return reducing_by_fours<statistics, statistics_at, merge_statistics>(
      in, [](const statistics& all) { return all.numbers(); });
}

struct extremes {
  float least = INFINITY;
  float greatest = -INFINITY;
  unsigned least_at = 0;
  unsigned greatest_at = 0;
};

struct merge_extremes {
  __device__ extremes operator()(const extremes& a, const extremes& b) const {
    const bool is_less = b.least < a.least || (b.least == a.least && b.least_at < a.least_at);
    const bool is_greater =
        b.greatest > a.greatest || (b.greatest == a.greatest && b.greatest_at < a.greatest_at);
    return {is_less ? b.least : a.least, is_greater ? b.greatest : a.greatest,
            is_less ? b.least_at : a.least_at, is_greater ? b.greatest_at : a.greatest_at};
  }
};

struct extremes_at {
  __device__ extremes operator()(float x, unsigned at) const { return {x, x, at, at}; }
};

contender minmax_element(context& in) {
  return reducing_by_fours<extremes, extremes_at, merge_extremes>(
      in, [](const extremes& all) { return std::array{all.least_at, all.greatest_at}; });
}

/// How many of the two points of one Philox block lie in the circle. cuRAND's block function needs
/// no state, so it is quicker than `curand_uniform4`.
struct count_pair {
  __device__ unsigned operator()(unsigned pair) const {
    const float4 drawn = _curand_uniform4(curand_Philox4x32_10({pair, 0, 0, 0}, key));
    return (drawn.x * drawn.x + drawn.y * drawn.y < 1) +
           (pair < points / 2 && drawn.z * drawn.z + drawn.w * drawn.w < 1);
  }

  uint2 key;
  unsigned points;
};

contender monte_carlo_pi(context& in) {
  const count_pair of_pair{{random_seed & UINT32_MAX, random_seed >> 32},
                           static_cast<unsigned>(in.size)};
  return map_reducing<unsigned>(from_zero, (in.size + 1) / 2, of_pair, cuda::std::plus(),
                                [](unsigned inside) { return std::array{inside}; });
}

}  // namespace

std::vector<entry> reduction_peers() {
  return {
      {"sum", "CUB", sum},
      {"small-sum", "CUB", small_sum},
      {"variance", "CUB, 1 pass", variance},
      {"five-statistics", "CUB, fused", five_statistics},
      {"minmax-element", "CUB, by hand", minmax_element},
      {"monte-carlo-pi", "cuRAND, fused", monte_carlo_pi},
  };
}

}  // namespace bench::gpu
