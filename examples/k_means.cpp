// Usage: fusile-k-means [POINTS]
// Lloyd's algorithm finds three clouds of points in the plane. Nothing returns to the host until
// the end.

#include <cstdint>
#include <string>

#include <fmt/core.h>

#include <fusile/fusile.hpp>

#include "k_means.hpp"

namespace fu = fusile;

int main(int argc, char** argv) {
  const std::int64_t each = (argc > 1 ? std::stoll(argv[1]) : 3'000'000) / 3;
  const fu::array clouds = fu::asarray({-4.F, 1.F, 2.F, 5.F, 3.F, -2.F}).reshape({3, 2});
  fu::random::philox generator(1);
  const fu::array points =
      (clouds + fu::random::uniform(generator, {each, 3, 2}, -1, 1)).reshape({-1, 2});

  fu::array centres = fu::asarray({-1.F, 0.F, 0.F, 1.F, 1.F, 0.F}).reshape({3, 2});
  for (int turn = 0; turn < 10; ++turn) {
    centres = k_means::moved_centres(centres, points, k_means::nearest_centres(centres, points));
  }

  const std::vector<float> found = centres.to_vector<float>();
  for (std::size_t i = 0; i < found.size(); i += 2) {
    fmt::print("centre ({:.1f}, {:.1f})\n", found[i], found[i + 1]);
  }
}
