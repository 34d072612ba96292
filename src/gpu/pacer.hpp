#pragma once

#include <map>

#include "gpu/driver.hpp"
#include "gpu/time_estimate.hpp"

namespace fusile::gpu {

/// The first words of every kernel's parameters, which the pacer fills in for
/// kernels/groups.kernel.
inline constexpr std::size_t first_group_word = 0;
inline constexpr std::size_t run_groups_word = 1;

/// A prime, and the stride through that many runs that samples them most evenly.
inline constexpr std::uint64_t sampled_runs = 127;
inline constexpr std::uint64_t sampling_stride = 78;

/// The most workgroups of a launch, in however many pieces.
inline constexpr std::uint64_t max_launch_groups = INT32_MAX;

/// Keeps each submission near one time slice, since a desktop resets a GPU that spends 2 s on one.
///
/// It starts a new submission when the estimates of the launches in one add up to a slice. A longer
/// launch is cut into pieces, which are ranges of its workgroups, so no result changes. The host
/// waits for every piece but the last, and corrects the kernel's estimate by the time that it took.
class pacer {
 public:
  /// How far a launch has come, so that it can go on after `out_of_memory`.
  struct progress {
    std::uint64_t groups_done = 0;
    std::uint64_t run_groups = 0;
  };

  /// Throws if FUSILE_TIME_SLICE is set to anything but a number of milliseconds.
  explicit pacer(driver& device);

  /// It lasts as long as the kernel.
  time_estimate& estimate_for(const runtime::kernel_future& code);

  /// The first of the groups of `load` that are not `done` yet, as many as go together.
  piece next_piece(time_estimate& estimate, const workload& load, const progress& done) const;

  /// Queues that piece and all after it. It waits only if that one `is_timed`.
  void launch(const runtime::kernel& code, time_estimate& estimate, const workload& load,
              piece next, std::span<std::uint64_t> parameters, progress& done);

 private:
  void queue(const runtime::kernel& code, std::uint64_t groups, std::span<std::uint64_t> parameters,
             progress& done);

  driver& device_;
  std::uint64_t max_groups_;
  /// A slice of 0 turns pacing off.
  time_limits limits_;
  /// The estimated seconds of the launches that may share a submission with the next.
  double held_seconds_ = 0;
  std::map<runtime::kernel_future::weak_type, time_estimate, std::owner_less<>> estimates_;
};

}  // namespace fusile::gpu
