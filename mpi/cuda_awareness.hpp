#pragma once

#include <fusile/device.hpp>

namespace fusile::mpi::detail {

/// Whether MPI may be given addresses in this device's memory.
bool takes_device_memory(const device& where);

}  // namespace fusile::mpi::detail
