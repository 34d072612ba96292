#include <array>
#include <cmath>

#include "../product_inputs.hpp"
#include "../program_inputs.hpp"
#include "loops.hpp"

namespace bench::loops {
namespace {

constexpr auto first_of = [](float x, float /*y*/) { return x; };
constexpr auto saxpy = [](float x, float y) { return saxpy_factor * x + y; };
constexpr auto chain = [](float x, float y) {
  return std::sqrt(x * x + y * y) * std::exp(-x) + std::log(1 + y);
};

template <auto Function>
contender map(const host_inputs& in) {
  return array_contender(in.size, [size = in.size, x = in.x.data(), y = in.y.data()](float* out) {
#pragma omp parallel for simd
    for (index i = 0; i < size; ++i) out[i] = Function(x[i], y[i]);
  });
}

contender plain_saxpy(const host_inputs& in) {
  const index size = host_functor_size(in.size);
  return array_contender(size, [size, x = in.x.data(), y = in.y.data()](float* out) {
    std::transform(x, x + size, y, out, saxpy);
  });
}

contender sum(const host_inputs& in) {
  return numbers_contender([&in] {
    const auto sums = fold_chunks(in.size, [x = in.x.data()](index begin, index end) {
      return sum_of<float>(begin, end, [x](index i) { return x[i]; });
    });
    return std::array{std::reduce(sums.begin(), sums.end(), 0.0)};
  });
}

// One pass, over the deviations from the first element.
contender variance(const host_inputs& in) {
  return numbers_contender([&in] {
    const auto parts = fold_chunks(in.size, [x = in.x.data()](index begin, index end) {
      const float origin = x[0];
      float sum = 0;
      float squares = 0;
#pragma omp simd reduction(+ : sum, squares)
      for (index i = begin; i < end; ++i) {
        sum += x[i] - origin;
        squares += (x[i] - origin) * (x[i] - origin);
      }
      return std::array{sum, squares};
    });
    double mean = 0;
    double mean_square = 0;
    for (const auto [sum, squares] : parts) {
      mean += double{sum} / in.size;
      mean_square += double{squares} / in.size;
    }
    return std::array{mean_square - mean * mean};
  });
}

contender five_statistics(const host_inputs& in) {
  using statistics = std::array<double, 5>;
  const auto of_chunk = [x = in.x.data()](index begin, index end) {
    float least = x[begin];
    float greatest = x[begin];
    float sum = 0;
    float squares = 0;
    int count = 0;
#pragma omp simd reduction(min : least) reduction(max : greatest) reduction(+ : sum, squares, count)
    for (index i = begin; i < end; ++i) {
      least = x[i] < least ? x[i] : least;
      greatest = x[i] > greatest ? x[i] : greatest;
      sum += x[i];
      squares += x[i] * x[i];
      count += x[i] > count_threshold;
    }
    return statistics{least, greatest, sum, squares, static_cast<double>(count)};
  };
  const auto merge = [](const statistics& a, const statistics& b) {
    return statistics{std::min(a[0], b[0]), std::max(a[1], b[1]), a[2] + b[2], a[3] + b[3],
                      a[4] + b[4]};
  };
  return numbers_contender([=, &in] {
    const auto parts = fold_chunks(in.size, of_chunk);
    return std::reduce(parts.begin() + 1, parts.end(), parts[0], merge);
  });
}

// OpenBLAS shares out only the result, which here is too small. These threads share the long axis.
contender tall_gram(const host_inputs& in) {
  constexpr index side = tall_product(0).m;
  constexpr index band = 8;  // Rows of the result that stay in registers.
  const auto of_chunk = [x = in.x.data()](index begin, index end) {
    std::array<float, side * side> products;
    for (index top = 0; top < side; top += band) {
      std::array<float, band * side> sums{};
      for (const float* row = x + begin; row != x + end; row += side) {
#pragma GCC unroll band
        for (index i = 0; i < band; ++i) {
#pragma omp simd
          for (index j = 0; j < side; ++j) sums[i * side + j] += row[top + i] * row[j];
        }
      }
      std::ranges::copy(sums, &products[top * side]);
    }
    return products;
  };
  return array_contender(side * side, [=, &in](float* out) {
    std::fill_n(out, side * side, 0);
    for (const auto& part : fold_chunks(tall_product(in.size).k * side, of_chunk)) {
      std::transform(part.begin(), part.end(), out, out, std::plus());
    }
  });
}

}  // namespace

std::vector<entry> array_loops() {
  return {
      {"copy", map<first_of>},
      {"saxpy", map<saxpy>},
      {"chain", map<chain>},
      {"host-functor", plain_saxpy, "one plain loop"},
      {"sum", sum},
      {"variance", variance},
      {"five-statistics", five_statistics},
      {"product-tall", tall_gram},
  };
}

}  // namespace bench::loops
