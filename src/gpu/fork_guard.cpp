#include "gpu/fork_guard.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "base/fail.hpp"
#include "base/forks.hpp"

namespace fusile::gpu {

fork_guard::fork_guard(std::string_view driver_name, bool outlives_statics)
    : driver_name_(driver_name),
      forks_at_start_(base::fork_depth()),
      outlives_statics_(outlives_statics) {}

bool fork_guard::in_child() const { return base::fork_depth() != forks_at_start_; }

void fork_guard::check() const {
  if (in_child()) {
    fail("{} cannot be used after fork; fork before the first use of a device, or call exec",
         driver_name_);
  }
  if (is_exiting_ && !outlives_statics_) {
    fail("the program is exiting, and {} with it; do this work before main returns", driver_name_);
  }
}

void fork_guard::guard_exit() const {
  const auto handler = [](int status, void* self) {
    const auto& guard = *static_cast<const fork_guard*>(self);
    guard.is_exiting_ = true;
    if (!guard.in_child()) return;
    std::cout.flush();
    std::fflush(nullptr);
    _exit(status);
  };
  if (on_exit(handler, const_cast<fork_guard*>(this)) != 0) fail("on_exit has no room");
}

}  // namespace fusile::gpu
