#include <algorithm>
#include <array>

#include <thrust/count.h>

#include "../random_inputs.hpp"
#include "curand.hpp"
#include "tables.hpp"

namespace bench::gpu {
namespace {

constexpr curandRngType_t philox = CURAND_RNG_PSEUDO_PHILOX4_32_10;
constexpr curandRngType_t mtgp32 = CURAND_RNG_PSEUDO_MTGP32;

struct words {
  using element = std::uint32_t;
  static constexpr auto generate = curandGenerate;
};

struct uniforms {
  using element = float;
  static constexpr auto generate = curandGenerateUniform;
};

struct normals {
  using element = float;

  // cuRAND makes them in pairs.
  static curandStatus_t generate(curandGenerator_t generator, float* out, std::size_t size) {
    return curandGenerateNormal(generator, out, size + size % 2, 0, 1);
  }
};

// Seeding is slow and would leave the card idle between runs, so the timed runs go on through the
// sequence. The check gets one more run, from the start.
template <class Draw, curandRngType_t Type, curandOrdering_t Order = CURAND_ORDERING_PSEUDO_DEFAULT>
contender drawing(context& in) {
  const auto output = device_buffer<typename Draw::element>(std::max(in.size + 1, skipped_words));
  const auto draw = [output](curandGenerator_t generator, std::size_t size) {
    check_curand(Draw::generate(generator, output->data().get(), size));
    wait();
  };
  const auto start = [draw] {
    const auto generator = curand_generator(Type);
    check_curand(curandSetPseudoRandomGeneratorSeed(generator.get(), random_seed));
    check_curand(curandSetGeneratorOrdering(generator.get(), Order));
    draw(generator.get(), skipped_words);
    return generator;
  };
  const auto outputs = [=, &in] {
    draw(start().get(), in.size);
    return list(fetch(*output, in.size));
  };
  return {[draw, &in, generator = start()] { draw(generator.get(), in.size); }, outputs};
}

struct in_circle {
  __host__ __device__ bool operator()(float2 point) const {
    return point.x * point.x + point.y * point.y < 1;
  }
};

// Both coordinates come from one call, and a point is one load.
contender monte_carlo_pi(context& in) {
  return numbers_contender([&in, generator = curand_generator(CURAND_RNG_PSEUDO_PHILOX4_32_10),
                            points = device_buffer<float2>(in.size)] {
    auto* coordinates = reinterpret_cast<float*>(points->data().get());
    check_curand(curandGenerateUniform(generator.get(), coordinates, 2 * in.size));
    return std::array{thrust::count_if(in.policy(), points->begin(), points->end(), in_circle{})};
  });
}

}  // namespace

std::vector<entry> random_peers() {
  return {
      {"monte-carlo-pi", "cuRAND, count_if", monte_carlo_pi},
      {"philox-uniform", "cuRAND", drawing<uniforms, philox>},
      {"philox-normal", "cuRAND", drawing<normals, philox>},
      {"mtgp32-uniform", "cuRAND", drawing<uniforms, mtgp32>},
      {"mtgp32-normal", "cuRAND", drawing<normals, mtgp32>},
      {"mtgp32-words", "cuRAND", drawing<words, mtgp32>},
      {"mtgp32-legacy", "cuRAND", drawing<words, mtgp32, CURAND_ORDERING_PSEUDO_LEGACY>},
  };
}

}  // namespace bench::gpu
