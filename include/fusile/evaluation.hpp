#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <fusile/array.hpp>
#include <fusile/detail/lists.hpp>

namespace fusile::detail {

/// An array, or a container such as `device_vector` that lists the arrays it is made of.
template <class T>
concept evaluable = std::same_as<T, array> || requires(const T& whole) {
  { whole.arrays() } -> std::same_as<std::vector<array>>;
};

template <evaluable... Ts>
columns arrays_in(const Ts&... wholes) {
  columns all;
  [[maybe_unused]] const auto add = [&]<class T>(const T& whole) {
    if constexpr (std::same_as<T, array>) {
      all.push_back(whole);
    } else {
      all.append(whole.arrays());
    }
  };
  (add(wholes), ...);
  return all;
}

void evaluate(std::span<const array> arrays);
std::string describe_steps(std::span<const array> arrays);

}  // namespace fusile::detail

namespace fusile::core {

/// Starts computing the arrays, together, so that they share kernels and passes over their inputs.
/// Does not wait. For a view, this computes the array that it is a view of.
inline void eval(const std::vector<array>& arrays) { detail::evaluate(arrays); }

template <detail::evaluable... Ts>
void eval(const Ts&... arrays_and_vectors) {
  detail::evaluate(detail::arrays_in(arrays_and_vectors...));
}

/// Waits for all work that was started, on every device.
void synchronize();

/// The steps that `eval` would run for these arrays, as text for people. Runs nothing.
inline std::string explain(const std::vector<array>& arrays) {
  return detail::describe_steps(arrays);
}

template <detail::evaluable... Ts>
std::string explain(const Ts&... arrays_and_vectors) {
  return detail::describe_steps(detail::arrays_in(arrays_and_vectors...));
}

/// What the process has done since `reset_counters`, over all devices.
struct counter_values {
  std::uint64_t kernels_launched = 0;

  /// Kernels that were in neither the memory cache nor the disk cache.
  std::uint64_t kernels_compiled = 0;

  /// Calls that ran a function on the host in place of the device.
  std::uint64_t host_fallbacks = 0;

  /// Bytes of live arrays and scratch, without the pool's reserve.
  std::uint64_t bytes_in_use = 0;
  std::uint64_t peak_bytes = 0;

  /// Evaluations that found no schedule in the cache, and so ran the planner.
  std::uint64_t schedules_planned = 0;
};

counter_values counters();

/// Zeroes the counts, and lowers `peak_bytes` to `bytes_in_use`.
void reset_counters();

}  // namespace fusile::core
