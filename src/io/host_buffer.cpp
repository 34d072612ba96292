#include "io/host_buffer.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "base/host_memory.hpp"

namespace fusile::io {
namespace {

std::byte* try_allocate(std::size_t size) {
  // Asking costs more than a small file does, and the reserve covers one.
  const bool is_large = size >= base::host_memory_reserve / 256;
  if (is_large && !base::host_has_room(size + base::host_memory_reserve)) return nullptr;
  auto* const first = static_cast<std::byte*>(std::malloc(std::max<std::size_t>(size, 1)));
  if (is_large && first != nullptr) base::commit_if_near_cap({first, size});
  return first;
}

void trim_cpu() {
  try {
    device("cpu").trim();
  } catch (const error&) {
    return;  // A machine without that device has no such pool.
  }
}

}  // namespace

host_buffer::host_buffer(std::size_t size, const device& user)
    : data_(try_allocate(size), std::free), size_(size) {
  if (data_) return;
  user.trim();
  trim_cpu();
  data_.reset(try_allocate(size));
  if (!data_) {
    throw out_of_memory(fmt::format("out of memory: the host has no room for {} bytes", size));
  }
}

}  // namespace fusile::io
