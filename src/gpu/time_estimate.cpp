#include "gpu/time_estimate.hpp"

#include <algorithm>
#include <cmath>

namespace fusile::gpu {
namespace {

/// A fiftieth of the peak of Intel's UHD 620, which is among the slowest GPUs that can run Fusile.
constexpr double guessed_operations_per_second = 4e9;

/// A measurement says little of work that is much larger, which may miss the caches.
constexpr double max_extrapolation = 16;

/// If one group outlasts a slice, pieces grow until they take this many times as long as it does.
/// Otherwise they would shrink until most of the device idles, and end no sooner for it.
constexpr double latencies_per_piece = 1.5;

/// Without a loop, a kernel's speed hardly changes, so it is timed ever more rarely.
constexpr double patience_growth = 8;

/// A loop may get steadily dearer, as in a zoom. So it is timed sooner, after as many launches and
/// as much work as hide the cost of one wait.
constexpr std::uint64_t loop_launches = 8;
constexpr double loop_slices = 1.0 / 16;

}  // namespace

piece time_estimate::next_piece(const workload& load, std::uint64_t done,
                                const time_limits& limits) {
  const auto parallel = static_cast<double>(limits.parallel_groups);
  const auto left = static_cast<double>(load.groups - done);
  double group_seconds = load.operations / guessed_operations_per_second;
  double target = limits.slice;
  double trusted_groups = left;
  if (is_measured()) {
    const double operations = load.operations * growth_of_bounds(load);
    group_seconds = operations * timed_seconds_ / timed_operations_;
    target = std::max(target, latencies_per_piece * latency_ * operations);
    trusted_groups = max_extrapolation * timed_operations_ / operations;
  } else if (load.has_loop) {
    trusted_groups = 0;
  }

  double groups = std::min(target / group_seconds, trusted_groups);
  // Whole rounds of groups leave no multiprocessor idle at the end.
  if (groups < left && groups > 8 * parallel) groups -= std::fmod(groups, parallel);
  groups = std::floor(std::min(std::max(groups, parallel), left));
  piece next{static_cast<std::uint64_t>(groups), groups * group_seconds, groups < left};
  // The rest of a launch that was cut is too small to be a good sample.
  if (next.is_timed || done > 0) return next;

  untimed_seconds_ += next.seconds;
  ++untimed_launches_;
  next.is_timed = is_due(load, limits) || groups > trusted_groups;
  return next;
}

bool time_estimate::is_due(const workload& load, const time_limits& limits) {
  const double slices = untimed_seconds_ / limits.slice;
  if (load.has_loop) {
    return slices > 1 || (slices > loop_slices && untimed_launches_ >= loop_launches);
  }
  if (slices <= patience_) return false;
  patience_ *= patience_growth;
  return true;
}

void time_estimate::correct(const workload& load, std::uint64_t groups, double seconds,
                            const time_limits& limits) {
  timed_operations_ = load.operations * static_cast<double>(groups);
  timed_seconds_ = seconds;
  timed_bounds_.assign(load.bounds.begin(), load.bounds.end());
  const double latency = seconds / load.operations;
  latency_ = groups <= limits.parallel_groups ? latency : std::min(latency_, latency);
  untimed_seconds_ = 0;
  untimed_launches_ = 0;
}

/// How many times more turns the loops may take than when they were timed.
double time_estimate::growth_of_bounds(const workload& load) const {
  double growth = 1;
  for (std::size_t i = 0; i < load.bounds.size(); ++i) {
    growth *= std::max(load.bounds[i] / std::max(timed_bounds_[i], 1.0), 1.0);
  }
  // Past this, a piece is as small as it can be anyway.
  return std::min(growth, 1e30);
}

}  // namespace fusile::gpu
