#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "contender.hpp"
#include "host_inputs.hpp"

namespace bench {

/// Another library's way to do a workload.
struct peer {
  std::string_view workload;
  std::string_view name;

  /// Allocates all that the runs need.
  std::function<contender()> prepare;
};

/// The peers that run on one processor. They stand beside each device that has it as its id or
/// in its name.
struct peer_group {
  std::string processor;
  std::vector<peer> peers;
};

/// Thrust, CUB and cuRAND on the first CUDA device. Defined only with FUSILE_CUDA_PEERS.
peer_group cuda_peers(const host_inputs& host);

/// OpenBLAS, called directly. Empty if it is not installed.
peer_group openblas_peers(const host_inputs& host);

/// Thrust's OpenMP back end. Defined only with FUSILE_OPENMP_PEERS.
peer_group openmp_peers(const host_inputs& host);

/// OpenMP loops, written by hand. Defined only with FUSILE_OPENMP_PEERS.
peer_group loop_peers(const host_inputs& host);

}  // namespace bench
