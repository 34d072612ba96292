// Usage: fusile-mandelbrot [FILE.pgm [WIDTH]]
// Draws the Mandelbrot set. Each pixel runs a loop of its own length, all in one kernel.

#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>

#include <fusile/algorithms.hpp>
#include <fusile/fusile.hpp>

namespace fu = fusile;

constexpr int most_turns = 255;

/// How many turns of z = z * z + c stay within the circle of radius 2, for c = x + iy.
auto turns_inside(auto x, auto y) {
  const auto is_inside = [](auto state) {
    const auto [re, im, turns] = state;
    return re * re + im * im <= 4 && turns < most_turns;
  };
  const auto turn = [&](auto state) {
    const auto [re, im, turns] = state;
    return fu::make_tuple(re * re - im * im + x, 2 * re * im + y, turns + 1);
  };
  return fu::get<2>(fu::while_loop(fu::make_tuple(x, y, 0), is_inside, turn));
}

int main(int argc, char** argv) {
  const std::string path = argc > 1 ? argv[1] : "mandelbrot.pgm";
  const int width = argc > 2 ? std::stoi(argv[2]) : 1800;
  const int height = width * 3 / 4;
  const float pixel_size = 3.2F / width;

  fu::device_vector<std::uint8_t> image(width * height);
  fu::tabulate(image.begin(), image.end(), [=](auto pixel) {
    const auto turns = turns_inside((pixel % width - width * 11 / 16) * pixel_size,
                                    (pixel / width - height / 2) * pixel_size);
    return fu::where(turns == most_turns, 0, 15 + 15 * fu::sqrt(fu::cast<float>(turns)));
  });

  std::ofstream file(path, std::ios::binary);
  file << "P5\n" << width << ' ' << height << "\n255\n";
  for (const std::uint8_t grey : image.to_vector()) file.put(static_cast<char>(grey));
  if (!file.flush()) {
    std::cerr << "cannot write " << path << '\n';
    return 1;
  }
  const auto inside = fu::count(image.begin(), image.end(), 0);
  std::cout << "wrote " << path << "; the set's area is about " << inside * pixel_size * pixel_size
            << '\n';
}
