// Plain Thrust programs with ordinary functors. Only `finish` and the last function differ between
// the two compilers.

#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/random.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

#include <cmath>
#include <memory>
#include <stdexcept>

#include "programs.hpp"

#define FUNCTOR __host__ __device__

namespace bench {
namespace {

/// Waits until these results are in memory.
template <class... Vectors>
void finish([[maybe_unused]] const Vectors&... results) {
#ifdef FUSILE_LIFTS
  fusile::eval(results...);
#endif
  if (cudaDeviceSynchronize() != 0) throw std::runtime_error("a kernel has failed");
}

FUNCTOR unsigned scrambled(unsigned x) {
  x = (x ^ x >> 16) * 0x45D9F3BU;
  x = (x ^ x >> 16) * 0x45D9F3BU;
  return x ^ x >> 16;
}

struct noise {
  FUNCTOR float operator()(unsigned i) const { return (scrambled(i) >> 8) * 0x1p-24F; }
};

template <class T>
using shared_vector = std::shared_ptr<thrust::device_vector<T>>;

template <class T, class F>
shared_vector<T> tabulated(int size, F f) {
  const auto made = std::make_shared<thrust::device_vector<T>>(size);
  thrust::tabulate(made->begin(), made->end(), f);
  finish(*made);
  return made;
}

template <class T>
std::function<double()> sum_of(shared_vector<T> values) {
  return [=] { return thrust::reduce(values->begin(), values->end(), 0.0); };
}

functor_run saxpy(int size) {
  const auto x = tabulated<float>(size, noise());
  const auto y = tabulated<float>(size, noise());
  float a = 2;
  const auto step = [a] FUNCTOR(float p, float q) { return a * p + q; };
  return {[=] {
            thrust::transform(x->begin(), x->end(), y->begin(), y->begin(), step);
            finish(*y);
          },
          sum_of(y)};
}

functor_run chain(int size) {
  const auto x = tabulated<float>(size, noise());
  const auto y = tabulated<float>(size, noise());
  const auto stretch = [] FUNCTOR(float v) { return 4 * v - 1; };
  const auto rectify = [] FUNCTOR(float v) { return v > 0 ? sqrtf(v) : 0.1F * v; };
  const auto weigh = [] FUNCTOR(float v, float w) { return v * w; };
  return {[=] {
            thrust::transform(x->begin(), x->end(), y->begin(), stretch);
            thrust::transform(y->begin(), y->end(), y->begin(), rectify);
            thrust::transform(y->begin(), y->end(), x->begin(), y->begin(), weigh);
            finish(*y);
          },
          sum_of(y)};
}

struct call_price {
  float rate;
  float volatility;

  static FUNCTOR float normal_cdf(float x) { return 0.5F + 0.5F * erff(x * 0.70710678F); }

  FUNCTOR float operator()(float draw, float years) const {
    const float spot = 0.5F + draw;
    const float spread = volatility * sqrtf(years + 0.1F);
    const float d = (logf(spot) + rate * years) / spread + 0.5F * spread;
    return spot * normal_cdf(d) - expf(-rate * years) * normal_cdf(d - spread);
  }
};

functor_run black_scholes(int size) {
  const auto x = tabulated<float>(size, noise());
  const auto years = tabulated<float>(size, noise());
  const auto prices = tabulated<float>(size, noise());
  return {[=] {
            thrust::transform(x->begin(), x->end(), years->begin(), prices->begin(),
                              call_price{0.02F, 0.3F});
            finish(*prices);
          },
          sum_of(prices)};
}

functor_run mandelbrot(int size) {
  const auto turns = tabulated<int>(size / 16, noise());
  const int width = static_cast<int>(std::sqrt(turns->size()));
  const auto escape_time = [width] FUNCTOR(int i) {
    const int row = i / width;
    const float a = 3.0F * (i % width) / width - 2;
    const float b = 3.0F * row / width - 1.5F;
    int turn = 0;
    for (float x = 0, y = 0; turn < 256 && x * x + y * y < 4; ++turn) {
      const float next = x * x - y * y + a;
      y = 2 * x * y + b;
      x = next;
    }
    return turn;
  };
  return {[=] {
            thrust::tabulate(turns->begin(), turns->end(), escape_time);
            finish(*turns);
          },
          sum_of(turns)};
}

functor_run monte_carlo(int size) {
  const auto hits = std::make_shared<double>();
  const auto count_hits = [] FUNCTOR(unsigned i) {
    thrust::default_random_engine engine(scrambled(i));
    thrust::uniform_real_distribution<float> uniform(0, 1);
    int inside = 0;
    for (int draw = 0; draw < 256; ++draw) {
      const float x = uniform(engine);
      const float y = uniform(engine);
      if (x * x + y * y <= 1) ++inside;
    }
    return inside;
  };
  const thrust::counting_iterator<unsigned> first(0);
  return {[=] {
            *hits = thrust::transform_reduce(first, first + size / 256, count_hits, 0,
                                             thrust::plus<int>());
          },
          [=] { return *hits; }};
}

struct particle {
  float x, y, vx, vy;
};

struct some_particle {
  FUNCTOR particle operator()(unsigned i) const {
    return {noise()(4 * i), noise()(4 * i + 1), noise()(4 * i + 2) - 0.5F,
            noise()(4 * i + 3) - 0.5F};
  }
};

struct height {
  FUNCTOR double operator()(const particle& p) const { return p.y; }
};

functor_run particles(int size) {
  const auto swarm = tabulated<particle>(size / 4, some_particle());
  float dt = 0.01F;
  const auto move = [dt] FUNCTOR(particle & p) {
    p.vy -= 9.8F * dt;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    if (p.x < 0 || p.x > 1) p.vx = -p.vx;
    if (p.y < 0) p.vy = fabsf(p.vy);
  };
  return {[=] {
            thrust::for_each(swarm->begin(), swarm->end(), move);
            finish(*swarm);
          },
          [=] {
            return thrust::transform_reduce(swarm->begin(), swarm->end(), height(), 0.0,
                                            thrust::plus<double>());
          }};
}

struct box {
  float left, right, bottom, top;
};

functor_run bounding_box(int size) {
  const auto swarm = tabulated<particle>(size / 4, some_particle());
  const auto found = std::make_shared<box>();
  const auto around = [] FUNCTOR(const particle& p) {
    return box{p.x, p.x + p.vx, p.y, p.y + p.vy};
  };
  const auto both = [] FUNCTOR(box a, box b) {
    return box{fminf(a.left, b.left), fmaxf(a.right, b.right), fminf(a.bottom, b.bottom),
               fmaxf(a.top, b.top)};
  };
  return {[=] {
            *found = thrust::transform_reduce(swarm->begin(), swarm->end(), around, box{1, 0, 1, 0},
                                              both);
          },
          [=] { return found->right - found->left + found->top - found->bottom; }};
}

functor_run sort_by_member(int size) {
  const auto swarm = tabulated<particle>(size / 16, some_particle());
  const auto sorted = tabulated<particle>(size / 16, some_particle());
  const auto is_lower = [] FUNCTOR(const particle& a, const particle& b) { return a.y < b.y; };
  return {[=] {
            *sorted = *swarm;
            thrust::stable_sort(sorted->begin(), sorted->end(), is_lower);
            finish(*sorted);
          },
          [=] { return particle((*sorted)[sorted->size() / 3]).x; }};
}

functor_run stencil(int size) {
  const auto x = tabulated<float>(size, noise());
  const auto y = tabulated<float>(size, noise());
  const float* in = thrust::raw_pointer_cast(x->data());
  float* out = thrust::raw_pointer_cast(y->data());
  const auto smooth = [size, in, out] FUNCTOR(int i) {
    out[i] = i == 0 || i == size - 1 ? in[i] : 0.25F * (in[i - 1] + in[i + 1]) + 0.5F * in[i];
  };
  return {[x, y, size, smooth] {
            thrust::for_each_n(thrust::counting_iterator<int>(0), size, smooth);
            finish(*y);
          },
          sum_of(y)};
}

functor_run histogram(int size) {
  constexpr int bins = 1 << 16;
  const auto x = tabulated<float>(size, noise());
  const auto counts = tabulated<int>(bins, noise());
  const auto count = [first = thrust::raw_pointer_cast(counts->data())] __device__(float v) {
    atomicAdd(first + static_cast<int>(v * bins), 1);
  };
  return {[=] {
            thrust::for_each(x->begin(), x->end(), count);
            finish(*counts);
          },
          [=] { return static_cast<int>((*counts)[bins / 3]); }};
}

}  // namespace

#ifdef FUSILE_LIFTS
std::vector<functor_program> lifted_programs() {
#else
std::vector<functor_program> nvcc_programs() {
#endif
  return {{"saxpy", saxpy},
          {"chain", chain},
          {"black-scholes", black_scholes},
          {"mandelbrot", mandelbrot},
          {"monte-carlo", monte_carlo},
          {"particles", particles},
          {"bounding-box", bounding_box},
          {"sort-by-member", sort_by_member},
          {"stencil", stencil},
          {"histogram", histogram}};
}

}  // namespace bench
