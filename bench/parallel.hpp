#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include <oneapi/tbb/parallel_for.h>

namespace bench {

inline constexpr std::int64_t block = 1 << 20;

/// Calls `body(begin, end)` on all cores for blocks that cover [0, size) and depend on it alone.
template <class Body>
void for_each_block(std::int64_t size, const Body& body) {
  tbb::parallel_for(std::int64_t{0}, size, block,
                    [&](std::int64_t begin) { body(begin, std::min(begin + block, size)); });
}

/// Whether `test(begin, end)` is true of all those blocks.
template <class Test>
bool all_blocks(std::int64_t size, const Test& test) {
  std::atomic<bool> all = true;
  for_each_block(size, [&](std::int64_t begin, std::int64_t end) {
    if (!test(begin, end)) all = false;
  });
  return all;
}

}  // namespace bench
