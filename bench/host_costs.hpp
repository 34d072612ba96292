#pragma once

#include <fusile/device.hpp>

namespace bench {

/// Prints what warm calls on a device cost the host, alone and while another thread compiles.
void print_host_costs(const fusile::device& where);

}  // namespace bench
