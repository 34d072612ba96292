#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "parallel.hpp"
#include "workload.hpp"

namespace bench {
namespace {

/// Sums of values and of their squares, which f64 holds closely enough for data in [0, 1).
struct moments {
  void add(double value) {
    count += 1;
    sum += value;
    squares += value * value;
  }
  double mean() const { return sum / count; }
  double variance() const { return squares / count - mean() * mean(); }

  double count = 0;
  double sum = 0;
  double squares = 0;
};

moments moments_of(std::span<const float> values) {
  moments total;
  for (const float value : values) total.add(value);
  return total;
}

std::int64_t rows(const host_inputs& in) { return in.size / columns; }

std::vector<moments> column_moments(const host_inputs& in) {
  std::vector<moments> totals(columns);
  for (std::int64_t i = 0; i < rows(in) * columns; ++i) totals[i % columns].add(in.x[i]);
  return totals;
}

const workload saxpy{
    "saxpy", 12,
    computing([](const device_inputs& in) { return arrays{saxpy_factor * in.x + in.y}; }),
    [](const host_inputs& in) {
      const auto element = [&](std::int64_t i) { return double{saxpy_factor} * in.x[i] + in.y[i]; };
      return expectations{{in.size, element}};
    }};

const workload chain{"chain", 12, computing([](const device_inputs& in) {
                       const fu::array length = sqrt(in.x * in.x + in.y * in.y);
                       return arrays{length * exp(-in.x) + log(1 + in.y)};
                     }),
                     [](const host_inputs& in) {
                       const auto element = [&](std::int64_t i) {
                         const double x = in.x[i];
                         const double y = in.y[i];
                         return std::sqrt(x * x + y * y) * std::exp(-x) + std::log(1 + y);
                       };
                       return expectations{{in.size, element}};
                     }};

const workload total{
    "sum", 4, computing([](const device_inputs& in) { return arrays{sum(in.x)}; }),
    [](const host_inputs& in) { return expectations{number(moments_of(in.x).sum)}; }};

const workload variance{
    "variance", 4, computing([](const device_inputs& in) { return arrays{var(in.x)}; }),
    [](const host_inputs& in) { return expectations{number(moments_of(in.x).variance(), 1e-6)}; }};

const workload five_statistics{
    "five-statistics", 4, computing([](const device_inputs& in) {
      return arrays{min(in.x), max(in.x), sum(in.x), sum(square(in.x)),
                    count_nonzero(in.x > count_threshold)};
    }),
    [](const host_inputs& in) {
      const auto [least, greatest] = std::ranges::minmax(in.x);
      const moments all = moments_of(in.x);
      const auto count = std::ranges::count_if(in.x, [](float x) { return x > count_threshold; });
      return expectations{number(least, 0), number(greatest, 0), number(all.sum),
                          number(all.squares), number(count, 0)};
    }};

const workload monte_carlo_pi{
    "monte-carlo-pi", 0, computing([](const device_inputs& in) {
      fu::random::philox generator(7);
      const fu::array x = fu::random::uniform(generator, in.x.shape(), in.x.device());
      const fu::array y = fu::random::uniform(generator, in.x.shape(), in.x.device());
      return arrays{count_nonzero(x * x + y * y < 1)};
    }),
    // Each side draws its own points, so the count may be six standard deviations from its mean.
    [](const host_inputs& in) {
      constexpr double share = std::numbers::pi / 4;
      const double inside = share * in.size;
      return expectations{number(inside, 6 * std::sqrt(inside * (1 - share)) / inside)};
    }};

// The matrix is read twice, since no result is known before all of its column has been seen.
const workload standardise{
    "standardise", 12, computing([](const device_inputs& in) {
      return arrays{(in.matrix - mean(in.matrix, {0})) / stddev(in.matrix, {0})};
    }),
    [](const host_inputs& in) {
      const auto element = [&in, totals = column_moments(in)](std::int64_t i) {
        const moments& column = totals[i % columns];
        return (in.x[i] - column.mean()) / std::sqrt(column.variance());
      };
      return expectations{{rows(in) * columns, element, 1e-4}};
    }};

const workload column_sums{
    "column-sums", 4,
    computing([](const device_inputs& in) { return arrays{sum(in.matrix, {0})}; }),
    [](const host_inputs& in) {
      const auto element = [totals = column_moments(in)](std::int64_t i) { return totals[i].sum; };
      return expectations{{columns, element}};
    }};

const workload row_sums{"row-sums", 4 + 4.0 / columns, computing([](const device_inputs& in) {
                          return arrays{sum(in.matrix, {1})};
                        }),
                        [](const host_inputs& in) {
                          const auto element = [&](std::int64_t row) {
                            return moments_of(std::span(in.x).subspan(row * columns, columns)).sum;
                          };
                          return expectations{{rows(in), element}};
                        }};

const workload softmax{
    "softmax", 8, computing([](const device_inputs& in) {
      const fu::array powers = exp(in.matrix - max(in.matrix, {1}, fu::keepdims));
      return arrays{powers / sum(powers, {1}, fu::keepdims)};
    }),
    [](const host_inputs& in) {
      std::vector<double> totals(rows(in));
      for_each_block(rows(in) * columns, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t i = first; i < end; ++i) totals[i / columns] += std::exp(in.x[i]);
      });
      const auto element = [&in, totals](std::int64_t i) {
        return std::exp(in.x[i]) / totals[i / columns];
      };
      return expectations{{rows(in) * columns, element}};
    }};

const workload transposed_copy{"transpose", 8, computing([](const device_inputs& in) {
                                 return arrays{ascontiguousarray(transpose(in.matrix))};
                               }),
                               [](const host_inputs& in) {
                                 const auto element = [&in, height = rows(in)](std::int64_t i) {
                                   return in.x[i % height * columns + i / height];
                                 };
                                 return expectations{{rows(in) * columns, element, 0}};
                               }};

}  // namespace

// Arrays share their data when copied, so it takes arithmetic to move any.
const workload copy_workload{
    "copy", 8, computing([](const device_inputs& in) { return arrays{in.x * 1}; }),
    [](const host_inputs& in) {
      return expectations{{in.size, [&](std::int64_t i) { return in.x[i]; }, 0}};
    }};

std::vector<workload> array_workloads() {
  return {saxpy,       chain,       total,    variance, five_statistics, monte_carlo_pi,
          standardise, column_sums, row_sums, softmax,  transposed_copy};
}

}  // namespace bench
