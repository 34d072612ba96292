// Usage: fusile-k-means [POINTS]
// Lloyd's algorithm finds three clouds of points in the plane. Nothing returns to the host until
// the end.

#include <cstdint>
#include <string>

#include <fmt/core.h>

#include <fusile/fusile.hpp>
#include <fusile/grouping.hpp>

namespace fu = fusile;

/// Moves each centre, a row of `centres`, to the mean of the points that are nearest to it.
fu::array improved(const fu::array& centres, const fu::array& points) {
  const fu::array offsets = points.reshape({-1, 1, 2}) - centres;
  const fu::array nearest = argmin(sum(offsets * offsets, {2}), {1});

  const fu::array zeros = fu::zeros(centres.shape());
  const fu::array sums = fu::scatter_reduce(zeros, nearest, points, fu::reduction::sum);
  const fu::array counts =
      fu::scatter_reduce(zeros, nearest, fu::ones(points.shape()), fu::reduction::sum);
  return where(counts > 0, sums / counts, centres);
}

int main(int argc, char** argv) {
  const std::int64_t each = (argc > 1 ? std::stoll(argv[1]) : 3'000'000) / 3;
  const fu::array clouds = fu::asarray({-4.F, 1.F, 2.F, 5.F, 3.F, -2.F}).reshape({3, 2});
  fu::random::philox generator(1);
  const fu::array points =
      (clouds + fu::random::uniform(generator, {each, 3, 2}, -1, 1)).reshape({-1, 2});

  fu::array centres = fu::asarray({-1.F, 0.F, 0.F, 1.F, 1.F, 0.F}).reshape({3, 2});
  for (int turn = 0; turn < 10; ++turn) {
    centres = improved(centres, points);
    fu::eval(centres);
  }

  const std::vector<float> found = centres.to_vector<float>();
  for (std::size_t i = 0; i < found.size(); i += 2) {
    fmt::print("centre ({:.1f}, {:.1f})\n", found[i], found[i + 1]);
  }
}
