#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {

template <class Work>
double milliseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// Of as many runs as fit in `seconds`, and at least three.
template <class Work>
double median_milliseconds(const Work& work, double seconds) {
  std::vector<double> times;
  double spent = 0;
  while (times.size() < 3 || spent < 1000 * seconds)
    spent += times.emplace_back(milliseconds_of(work));
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace bench
