#pragma once

#include <deque>

#include "cuda/context.hpp"
#include "gpu/driver.hpp"

namespace fusile::cuda {

owned<CUevent> make_event(const std::shared_ptr<const context>& owner,
                          unsigned flags = CU_EVENT_DISABLE_TIMING);

/// Makes fences out of events, which it uses again since making one costs as much as recording it.
class fence_maker {
 public:
  explicit fence_maker(std::shared_ptr<const context> owner) : owner_(std::move(owner)) {}

  std::shared_ptr<gpu::fence> at_end_of(CUstream stream);

 private:
  class event_fence;

  std::shared_ptr<const context> owner_;
  /// In the order of their last use. One that nothing else holds is free.
  std::deque<std::shared_ptr<event_fence>> made_;
};

std::unique_ptr<runtime::device_clock> make_clock(std::shared_ptr<const context> owner,
                                                  CUstream stream);

}  // namespace fusile::cuda
