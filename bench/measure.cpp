#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <mutex>
#include <stdexcept>

#include <fmt/core.h>

#include "parallel.hpp"

namespace bench {
namespace {

double median_seconds(const contender& side, double duration, std::size_t least_runs) {
  using clock = std::chrono::steady_clock;
  std::vector<double> times;
  double total = 0;
  while (total < duration || times.size() < least_runs) {
    side.reset();
    const auto start = clock::now();
    side.run();
    times.push_back(std::chrono::duration<double>(clock::now() - start).count());
    total += times.back();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

template <class T>
void check(std::size_t output, const std::vector<T>& values, const expectation& expected) {
  if (std::ssize(values) != expected.size) {
    throw std::runtime_error(
        fmt::format("output {} has {} elements, not {}", output, values.size(), expected.size));
  }
  if (expected.holds) return;
  std::mutex mutex;
  std::int64_t first_wrong = expected.size;
  for_each_block(expected.size, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      const double right = expected.element(i);
      const double allowed = expected.tolerance * std::max(1.0, std::abs(right));
      if (std::abs(values[i] - right) <= allowed) continue;
      const std::scoped_lock lock(mutex);
      first_wrong = std::min(first_wrong, i);
      return;
    }
  });
  if (first_wrong < expected.size) {
    throw std::runtime_error(fmt::format("output {}, element {} is {}, not {}", output, first_wrong,
                                         values[first_wrong], expected.element(first_wrong)));
  }
}

void check(const std::vector<host_values>& outputs, const std::vector<expectation>& expected) {
  if (outputs.size() != expected.size()) {
    throw std::runtime_error(fmt::format("{} outputs, not {}", outputs.size(), expected.size()));
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    std::visit([&](const auto& values) { check(i, values, expected[i]); }, outputs[i]);
    if (expected[i].holds && !expected[i].holds(outputs[i])) {
      throw std::runtime_error(fmt::format("output {} is wrong", i));
    }
  }
}

}  // namespace

measurement measure(const std::function<contender()>& prepare,
                    const std::vector<expectation>& expected, double duration) {
  try {
    const contender side = prepare();
    const double first_seconds = median_seconds(side, 0, 1);
    median_seconds(side, duration / 2, 1);  // Raises the clocks of a device that sat idle.
    const double seconds = median_seconds(side, duration, 5);
    check(side.outputs(), expected);
    return {.seconds = seconds, .first_seconds = first_seconds};
  } catch (const std::exception& failure) {
    return {.fault = failure.what()};
  }
}

}  // namespace bench
