#include "gpu/staging.hpp"

#include <algorithm>
#include <array>

#include "runtime/threads.hpp"

namespace fusile::gpu {
namespace {

constexpr std::size_t cache_line_bytes = 64;

std::size_t chunk_count(std::size_t bytes) {
  return (bytes + staging_slot_bytes - 1) / staging_slot_bytes;
}

template <class Byte>
std::span<Byte> chunk_of(std::span<Byte> bytes, std::size_t index) {
  const auto rest = bytes.subspan(index * staging_slot_bytes);
  return rest.first(std::min(rest.size(), staging_slot_bytes));
}

runtime::location chunk_of(runtime::location start, std::size_t index) {
  return {start.memory, start.offset + index * staging_slot_bytes};
}

}  // namespace

void staging::upload(runtime::location destination, std::span<const std::byte> bytes) {
  for (std::size_t index = 0; index < chunk_count(bytes.size()); ++index) {
    const auto chunk = chunk_of(bytes, index);
    const std::size_t offset = reserve(chunk.size());
    runtime::copy_on_threads(device_.pinned_memory() + offset, chunk);
    device_.copy_to_device(offset, chunk_of(destination, index), chunk.size());
  }
}

void staging::download(runtime::location source, std::span<std::byte> bytes) {
  const std::size_t chunks = chunk_count(bytes.size());
  std::array<std::size_t, staging_slots> offsets{};
  std::size_t requested = 0;
  for (std::size_t received = 0; received < chunks; ++received) {
    // Every chunk but the last fills a slot, so no two of those in flight share one.
    for (; requested < std::min(chunks, received + staging_slots); ++requested) {
      const std::size_t size = chunk_of(bytes, requested).size();
      const std::size_t offset = offsets[requested % staging_slots] = reserve(size);
      device_.copy_from_device(chunk_of(source, requested), offset, size);
      mark_slot();
    }
    const std::size_t offset = offsets[received % staging_slots];
    const auto chunk = chunk_of(bytes, received);
    device_.wait_for_mark(offset / staging_slot_bytes);
    runtime::copy_on_threads(chunk.data(), {device_.pinned_memory() + offset, chunk.size()});
  }
}

/// The offset of pinned memory that no queued copy uses. Small transfers share a slot.
std::size_t staging::reserve(std::size_t bytes) {
  if (used_ + bytes > staging_slot_bytes) {
    if (!marked_) mark_slot();
    const std::size_t next = (slot_ + 1) % staging_slots;
    device_.wait_for_mark(next);
    slot_ = next;
    used_ = 0;
  }
  const std::size_t offset = slot_ * staging_slot_bytes + used_;
  used_ += (bytes + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes;
  marked_ = false;
  return offset;
}

void staging::mark_slot() {
  device_.mark(slot_);
  marked_ = true;
}

}  // namespace fusile::gpu
