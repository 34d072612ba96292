#pragma once

#include <fusile/fusile.hpp>

// One step of Lloyd's algorithm, for k_means.cpp and the benchmark. Points and centres are rows.
namespace k_means {

namespace fu = fusile;

/// The number of each point's nearest centre.
inline fu::array nearest_centres(const fu::array& centres, const fu::array& points) {
  const fu::array offsets = points.reshape({-1, 1, points.shape()[1]}) - centres;
  return argmin(sum(offsets * offsets, {2}), {1});
}

/// The same through a matrix product, which is faster in many dimensions. Its terms cancel where
/// the points are far from the origin, so subtract their mean from both arguments first.
inline fu::array nearest_centres_by_product(const fu::array& centres, const fu::array& points) {
  return argmin(sum(centres * centres, {1}) / 2 - matmul(points, transpose(centres)), {1});
}

/// Moves each centre to the mean of the points that are nearest to it.
inline fu::array moved_centres(const fu::array& centres, const fu::array& points,
                               const fu::array& nearest) {
  const auto totals = [&](const fu::shape& lengths, const fu::operand& values) {
    const fu::array zeros = fu::zeros(lengths, fu::f32, points.device());
    return scatter_reduce(zeros, nearest, values, fu::reduction::sum);
  };
  const fu::array counts = totals({centres.shape()[0], 1}, 1);
  return where(counts > 0, totals(centres.shape(), points) / counts, centres);
}

}  // namespace k_means
