#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fusile::gpu {

/// What one launch has to do.
struct workload {
  std::uint64_t groups = 0;

  /// Those of each group, in the units of `graph::function::cost`, with one turn of each loop.
  double operations = 0;

  /// Whether it runs a traced loop, whose turns nobody knows.
  bool has_loop = false;

  /// If so, the magnitudes of its integer scalars. Any of them may bound the loop.
  std::span<const double> bounds;
};

struct time_limits {
  /// The seconds that a submission should take.
  double slice = 0;

  /// A piece of fewer groups than these would end no sooner.
  std::uint64_t parallel_groups = 1;
};

/// The groups of a launch that go to the device together.
struct piece {
  std::uint64_t groups = 0;
  double seconds = 0;

  /// Only the last piece of a launch may go untimed.
  bool is_timed = false;
};

/// How long the workgroups of one kernel take: a cautious guess at first, and then as measured.
class time_estimate {
 public:
  /// As many of the groups after the first `done` as should fit in a slice.
  piece next_piece(const workload& load, std::uint64_t done, const time_limits& limits);

  /// Takes note that a piece of `load` took `seconds`.
  void correct(const workload& load, std::uint64_t groups, double seconds,
               const time_limits& limits);

 private:
  bool is_measured() const { return timed_operations_ > 0; }
  bool is_due(const workload& load, const time_limits& limits);
  double growth_of_bounds(const workload& load) const;

  // Of the piece that was timed last.
  double timed_operations_ = 0;
  double timed_seconds_ = 0;
  std::vector<double> timed_bounds_;

  /// The seconds that a single group takes for each of its operations, or 0 if that is unknown.
  double latency_ = 0;

  // Of the launches since then.
  double untimed_seconds_ = 0;
  std::uint64_t untimed_launches_ = 0;

  /// A whole launch is timed once `untimed_seconds_` pass this many slices.
  double patience_ = 1;
};

}  // namespace fusile::gpu
