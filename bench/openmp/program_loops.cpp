#include <array>
#include <limits>

#include "../program_inputs.hpp"
#include "loops.hpp"

namespace bench::loops {
namespace {

contender small_sum(const host_inputs& in) {
  return numbers_contender([x = in.x.data()] {
    return std::array{sum_of<float>(0, small_size, [x](index i) { return x[i]; })};
  });
}

contender small_transforms(const host_inputs& in) {
  return array_contender(small_size, [x = in.x.data(), start = in.y.data()](float* v) {
    std::copy_n(start, small_size, v);
    for (int turn = 0; turn < transform_count; ++turn) {
#pragma omp simd
      for (index i = 0; i < small_size; ++i) v[i] = v[i] * damping + x[i];
    }
  });
}

/// Points are labelled this many at a time, each in a lane of its own.
constexpr index tile = 64;

std::array<int, tile> nearest_centres(const float* points, index count, const float* centres) {
  std::array<std::array<float, tile>, dimensions> coordinates{};
  for (index p = 0; p < count; ++p) {
    for (int d = 0; d < dimensions; ++d) coordinates[d][p] = points[p * dimensions + d];
  }
  std::array<float, tile> least;
  least.fill(std::numeric_limits<float>::max());
  std::array<int, tile> nearest{};
  for (int c = 0; c < centre_count; ++c) {
    const float* centre = centres + c * dimensions;
#pragma omp simd
    for (index p = 0; p < tile; ++p) {
      float distance = 0;
#pragma GCC unroll dimensions
      for (int d = 0; d < dimensions; ++d) {
        distance += (coordinates[d][p] - centre[d]) * (coordinates[d][p] - centre[d]);
      }
      const float best = least[p];
      const int label = nearest[p];
      nearest[p] = distance < best ? c : label;
      least[p] = distance < best ? distance : best;
    }
  }
  return nearest;
}

struct cluster_totals {
  std::array<float, centre_count * dimensions> sums{};
  std::array<int, centre_count> counts{};
};

contender k_means(const host_inputs& in) {
  const auto of_chunk = [x = in.x.data(), centres = in.y.data()](index begin, index end) {
    cluster_totals totals;
    for (; begin < end; begin += tile * dimensions) {
      const index count = std::min(tile, (end - begin) / dimensions);
      const auto nearest = nearest_centres(x + begin, count, centres);
      for (index p = 0; p < count; ++p) {
        float* sums = &totals.sums[nearest[p] * dimensions];
        ++totals.counts[nearest[p]];
#pragma omp simd
        for (int d = 0; d < dimensions; ++d) sums[d] += x[begin + p * dimensions + d];
      }
    }
    return totals;
  };
  return array_contender(centre_count * dimensions, [=, &in](float* moved) {
    cluster_totals all;
    for (const cluster_totals& part : fold_chunks(point_count(in.size) * dimensions, of_chunk)) {
      std::ranges::transform(all.sums, part.sums, all.sums.begin(), std::plus());
      std::ranges::transform(all.counts, part.counts, all.counts.begin(), std::plus());
    }
    for (int i = 0; i < centre_count * dimensions; ++i) {
      const int members = all.counts[i / dimensions];
      moved[i] = members > 0 ? all.sums[i] / members : in.y[i];
    }
  });
}

contender heat(const host_inputs& in) {
  const index side = plate_side(in.size);
  return array_contender(side * side, [side, plate = in.x.data()](float* out) {
#pragma omp parallel for
    for (index row = 0; row < side; ++row) {
      const float* old = plate + row * side;
      float* next = out + row * side;
      if (row == 0 || row == side - 1) {
        std::copy_n(old, side, next);
        continue;
      }
      next[0] = old[0];
#pragma omp simd
      for (index i = 1; i < side - 1; ++i) {
        next[i] = (old[i - side] + old[i + side] + old[i - 1] + old[i + 1]) / 4;
      }
      next[side - 1] = old[side - 1];
    }
  });
}

}  // namespace

std::vector<entry> program_loops() {
  return {
      {"small-sum", small_sum, "one plain loop"},
      {"small-transforms", small_transforms, "plain loops"},
      {"k-means", k_means},
      {"heat", heat},
  };
}

}  // namespace bench::loops
