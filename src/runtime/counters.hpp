#pragma once

#include <cstdint>

// The events behind `fusile::counters()`. Safe from any thread.
namespace fusile::runtime {

void count_launch();
void count_compile();
void count_plan();
void count_host_fallback();
void count_allocation(std::uint64_t bytes);
void count_release(std::uint64_t bytes);

}  // namespace fusile::runtime
