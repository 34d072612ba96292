#include "gpu/pacer.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/fail.hpp"

namespace fusile::gpu {
namespace {

/// An estimate may so be 8 times too low before a watchdog of 2 s acts. Each cut costs the time in
/// which the device drains: with slices of 100 ms, a long Mandelbrot set took 8% longer on an H100.
constexpr unsigned default_slice_milliseconds = 250;

double slice_seconds(const device_traits& device) {
  unsigned milliseconds = device.may_have_watchdog ? default_slice_milliseconds : 0;
  const char* variable = std::getenv("FUSILE_TIME_SLICE");
  const std::string text = variable != nullptr ? variable : "";
  const char* const end = text.data() + text.size();
  const auto [stop, problem] = std::from_chars(text.data(), end, milliseconds);
  if (!text.empty() && (problem != std::errc() || stop != end)) {
    fail("FUSILE_TIME_SLICE is \"{}\"; give whole milliseconds, or 0 to leave launches uncut",
         text);
  }
  return milliseconds / 1000.0;
}

/// Odd, so that the runs start in different columns of an image whose width is a power of two.
std::uint64_t run_groups_of(std::uint64_t groups) {
  return groups < sampled_runs ? 0 : (groups / sampled_runs - 1) | 1U;
}

}  // namespace

pacer::pacer(driver& device)
    : device_(device),
      max_groups_(device.traits().max_groups),
      limits_{slice_seconds(device.traits()), device.traits().parallel_groups} {}

time_estimate& pacer::estimate_for(const runtime::kernel_future& code) {
  if (!estimates_.contains(code)) {
    std::erase_if(estimates_, [](const auto& entry) { return entry.first.expired(); });
  }
  return estimates_[code];
}

piece pacer::next_piece(time_estimate& estimate, const workload& load, const progress& done) const {
  if (limits_.slice == 0) return {load.groups - done.groups_done};
  return estimate.next_piece(load, done.groups_done, limits_);
}

void pacer::launch(const runtime::kernel& code, time_estimate& estimate, const workload& load,
                   piece next, std::span<std::uint64_t> parameters, progress& done) {
  for (;; next = next_piece(estimate, load, done)) {
    if (done.groups_done == 0) {
      done.run_groups = next.groups < load.groups ? run_groups_of(load.groups) : 0;
    }
    if (!next.is_timed) {
      if (held_seconds_ + next.seconds > limits_.slice) {
        device_.flush();
        held_seconds_ = 0;
      }
      held_seconds_ += next.seconds;
      return queue(code, next.groups, parameters, done);
    }

    device_.wait();
    held_seconds_ = 0;
    const auto start = device_.now();
    queue(code, next.groups, parameters, done);
    device_.wait();
    const std::chrono::duration<double> taken = device_.now() - start;
    estimate.correct(load, next.groups, taken.count(), limits_);
    if (done.groups_done == load.groups) return;
  }
}

void pacer::queue(const runtime::kernel& code, std::uint64_t groups,
                  std::span<std::uint64_t> parameters, progress& done) {
  parameters[run_groups_word] = done.run_groups;
  for (const std::uint64_t end = done.groups_done + groups; done.groups_done < end;) {
    const std::uint64_t count = std::min(end - done.groups_done, max_groups_);
    parameters[first_group_word] = done.groups_done;
    device_.launch(code, count, parameters);
    done.groups_done += count;
  }
}

}  // namespace fusile::gpu
