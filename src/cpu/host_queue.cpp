#include "cpu/host_queue.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/host_memory.hpp"
#include "runtime/threads.hpp"

namespace fusile::cpu {
namespace {

/// Pages straight from the system, which gets them back at once when the pool is trimmed.
class mapping final : public runtime::allocation {
 public:
  mapping(void* first, std::uint64_t bytes) : first_(first), bytes_(bytes) {}
  ~mapping() override { munmap(first_, bytes_); }

  std::uint64_t address() const override { return reinterpret_cast<std::uint64_t>(first_); }

 private:
  void* first_;
  std::uint64_t bytes_;
};

}  // namespace

std::unique_ptr<runtime::allocation> host_queue::allocate(std::uint64_t bytes) {
  if (!base::host_has_room(bytes + base::host_memory_reserve)) return nullptr;
  void* first = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (first == MAP_FAILED) return nullptr;
  const std::span fresh(static_cast<std::byte*>(first), bytes);
  base::prefer_huge_pages(fresh);
  base::commit_if_near_cap(fresh);
  return std::make_unique<mapping>(first, bytes);
}

void host_queue::upload(runtime::location destination, std::span<const std::byte> bytes) {
  runtime::copy_on_threads(reinterpret_cast<std::byte*>(destination.address()), bytes);
}

void host_queue::clear(runtime::location start, std::uint64_t bytes) {
  std::fill_n(reinterpret_cast<std::byte*>(start.address()), bytes, std::byte{});
}

void host_queue::copy(runtime::location destination, runtime::location source,
                      std::uint64_t bytes) {
  download(source, {reinterpret_cast<std::byte*>(destination.address()), bytes});
}

void host_queue::download(runtime::location source, std::span<std::byte> bytes) {
  runtime::copy_on_threads(bytes.data(),
                           {reinterpret_cast<const std::byte*>(source.address()), bytes.size()});
}

}  // namespace fusile::cpu
