#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace bench {

/// One output on the host: f32 and u32 as they are, and any other type as f64.
using host_values =
    std::variant<std::vector<float>, std::vector<double>, std::vector<std::uint32_t>>;

/// One side of a comparison, set up and ready to time.
struct contender {
  /// Does the work and waits for it. An output that is a single number ends on the host, and a
  /// larger one stays on the device.
  std::function<void()> run;

  /// Fetches the outputs of the last run.
  std::function<std::vector<host_values>()> outputs;

  /// Called before each run, outside the timing: restores what a run consumes, and waits for it.
  std::function<void()> reset = [] {};
};

template <class... Outputs>
std::vector<host_values> list(Outputs... outputs) {
  std::vector<host_values> all;
  (all.push_back(std::move(outputs)), ...);
  return all;
}

/// A contender whose `compute()` waits, and returns a std::array with one number for each output.
template <class Compute>
contender numbers_contender(Compute compute) {
  const auto numbers = std::make_shared<std::invoke_result_t<Compute>>();
  const auto outputs = [=] {
    std::vector<host_values> fetched;
    for (const double number : *numbers) fetched.emplace_back(std::vector{number});
    return fetched;
  };
  return {[=] { *numbers = compute(); }, outputs};
}

}  // namespace bench
