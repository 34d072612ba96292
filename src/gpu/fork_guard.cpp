#include "gpu/fork_guard.hpp"

#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "base/fail.hpp"
#include "base/forks.hpp"
#include "base/system.hpp"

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
  base::at_exit([this](std::optional<int> status) {
    is_exiting_ = true;
    if (!in_child() || !status) return;
    std::cout.flush();
    std::fflush(nullptr);
    _exit(*status);
  });
}

}  // namespace fusile::gpu
