#pragma once

#include "gpu/driver.hpp"
#include "vulkan/command_ring.hpp"

namespace fusile::vulkan {

/// Tries each kernel that uses warps before it gets any work.
///
/// Such a kernel asks for full subgroups of one width. But Vulkan does not promise that those hold
/// consecutive threads, and MoltenVK cannot make Metal keep the width that it reports. So the
/// pipeline itself is asked: given a push constant, a WARP_KERNEL of prelude.glsl reports how it is
/// run, and does nothing else.
class kernel_trials {
 public:
  explicit kernel_trials(const shared_device& device);

  /// Waits for a trial of `pipeline`, which was compiled for `traits`, and corrects those if it
  /// shows them wrong.
  void check(vk::Pipeline pipeline, command_ring& commands, gpu::device_traits& traits);

 private:
  buffer report_;
  bool has_tried_long_loop_ = false;
};

}  // namespace fusile::vulkan
