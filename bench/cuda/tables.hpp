#pragma once

#include "../thrust/support.hpp"

// The peers that only CUDA has, one table for each file.
namespace bench::gpu {

std::vector<entry> cub_peers();
std::vector<entry> product_peers();
std::vector<entry> random_peers();
std::vector<entry> reduction_peers();

}  // namespace bench::gpu
