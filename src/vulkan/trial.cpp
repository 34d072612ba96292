#include "vulkan/trial.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/fail.hpp"

namespace fusile::vulkan {
namespace {

/// What `report_trial` of prelude.glsl writes.
struct report {
  /// Entry `i` is set if some thread cannot reach the one that is 2^i lanes away.
  std::array<std::uint32_t, 5> lacks_partner;
  std::uint32_t has_lanes_past_warp;
  std::uint32_t loop_result;
};

/// More than the 65,535 after which some drivers leave a loop.
constexpr std::uint32_t long_loop_turns = 70'000;

constexpr std::uint32_t loop_result(std::uint32_t turns) {
  std::uint32_t result = 1;
  for (std::uint32_t turn = 0; turn < turns; ++turn) result = 5 * result + 2;
  return result;
}

}  // namespace

kernel_trials::kernel_trials(const shared_device& device)
    : report_(device, buffer_role::pinned, sizeof(report)) {}

void kernel_trials::check(vk::Pipeline pipeline, command_ring& commands,
                          gpu::device_traits& traits) {
  // A workgroup that waits for another needs a loop that ends only when it should.
  const bool tries_long_loop = traits.has_forward_progress && !has_tried_long_loop_;
  const std::uint32_t turns = tries_long_loop ? long_loop_turns : 0;

  report seen{};
  std::memcpy(report_.mapped(), &seen, sizeof seen);
  // Some drivers read parameters ahead of the branch that would use them.
  constexpr std::array<std::uint64_t, gpu::max_launch_words> no_parameters{};
  commands.dispatch(pipeline, 1, no_parameters, {report_.address(), turns});
  commands.wait_for(commands.submit());
  std::memcpy(&seen, report_.mapped(), sizeof seen);
  // The result is odd after any number of turns.
  if (seen.loop_result == 0) fail("a kernel that uses warps is no WARP_KERNEL, or did not run");
  has_tried_long_loop_ = true;

  const auto levels = std::ranges::find(seen.lacks_partner, 1U) - seen.lacks_partner.begin();
  const int width = 1 << levels;
  const bool is_cut_short = seen.loop_result != loop_result(turns);
  if (seen.has_lanes_past_warp != 0) traits.splits_subgroups = true;
  traits.warp_size = std::min(traits.warp_size, width);
  if (is_cut_short) traits.cuts_loops_short = true;
  if (is_cut_short || width == 1) traits.has_forward_progress = false;
}

}  // namespace fusile::vulkan
