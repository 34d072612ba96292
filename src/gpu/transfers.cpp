#include "gpu/transfers.hpp"

#include <algorithm>

#include "runtime/threads.hpp"

namespace fusile::gpu {
namespace {

using runtime::location;

/// Even over a slow link, a copy of this size trips no watchdog.
constexpr std::size_t direct_chunk_bytes = std::size_t{128} << 20;

location after(location start, std::size_t bytes) { return {start.memory, start.offset + bytes}; }

/// Copies `total` bytes in chunks, as many at a time as there are slots. `start` and `finish` get a
/// chunk's slot, offset and size. The latter comes once the device has copied it.
void copy_in_chunks(copy_queue& queue, std::size_t total, std::size_t chunk, const auto& start,
                    const auto& finish) {
  std::size_t started = 0;
  std::size_t finished = 0;
  const auto size_of = [&](std::size_t number) { return std::min(chunk, total - number * chunk); };
  try {
    for (; finished * chunk < total; ++finished) {
      for (; started * chunk < total && started < finished + staging_slots; ++started)
        start(started % staging_slots, started * chunk, size_of(started));
      queue.wait_for(finished % staging_slots);
      finish(finished % staging_slots, finished * chunk, size_of(finished));
    }
  } catch (const out_of_memory&) {
    // The caller is about to reuse the memory on both sides.
    for (; finished < started; ++finished) queue.wait_for(finished % staging_slots);
    throw;
  }
}

constexpr auto nothing = [](auto... /*chunk*/) {};

void copy_directly(copy_queue& queue, location destination, location source, std::size_t total) {
  const auto start = [&](std::size_t slot, std::size_t offset, std::size_t size) {
    queue.start(slot, after(destination, offset), after(source, offset), size);
  };
  copy_in_chunks(queue, total, direct_chunk_bytes, start, nothing);
}

}  // namespace

transfers::transfers(std::unique_ptr<copy_queue> up, std::unique_ptr<copy_queue> down, pinner pin)
    : pin_(std::move(pin)),
      up_{pin_(staging_bytes), std::move(up)},
      down_{pin_(staging_bytes), std::move(down)} {}

void transfers::upload(location destination, std::span<const std::byte> bytes) {
  if (std::byte* mapped = destination.memory->mapped())
    return runtime::copy_on_threads(mapped + destination.offset, bytes);
  const location pinned = pinned_place(bytes);
  const std::scoped_lock lock(up_.mutex);
  if (pinned.memory != nullptr) return copy_directly(*up_.queue, destination, pinned, bytes.size());
  const auto start = [&](std::size_t slot, std::size_t offset, std::size_t size) {
    const location staged{up_.staging.get(), slot * staging_slot_bytes};
    runtime::copy_on_threads(up_.staging->mapped() + staged.offset, bytes.subspan(offset, size));
    up_.queue->start(slot, after(destination, offset), staged, size);
  };
  copy_in_chunks(*up_.queue, bytes.size(), staging_slot_bytes, start, nothing);
}

void transfers::download(location source, std::span<std::byte> bytes) {
  if (const std::byte* mapped = source.memory->mapped())
    return runtime::copy_on_threads(bytes.data(), {mapped + source.offset, bytes.size()});
  const location pinned = pinned_place(bytes);
  const std::scoped_lock lock(down_.mutex);
  if (pinned.memory != nullptr) return copy_directly(*down_.queue, pinned, source, bytes.size());
  const auto start = [&](std::size_t slot, std::size_t offset, std::size_t size) {
    down_.queue->start(slot, {down_.staging.get(), slot * staging_slot_bytes},
                       after(source, offset), size);
  };
  const auto finish = [&](std::size_t slot, std::size_t offset, std::size_t size) {
    runtime::copy_on_threads(&bytes[offset],
                             {down_.staging->mapped() + slot * staging_slot_bytes, size});
  };
  copy_in_chunks(*down_.queue, bytes.size(), staging_slot_bytes, start, finish);
}

std::shared_ptr<std::byte> transfers::allocate_pinned(std::size_t bytes) {
  const std::shared_ptr<runtime::allocation> memory = pin_(bytes);
  std::shared_ptr<std::byte> owner(memory->mapped(), [this, memory](std::byte* first) {
    const std::scoped_lock lock(pinned_mutex_);
    pinned_.erase(first);
  });
  const std::scoped_lock lock(pinned_mutex_);
  pinned_[owner.get()] = {memory.get(), bytes};
  return owner;
}

location transfers::pinned_place(std::span<const std::byte> bytes) {
  const std::scoped_lock lock(pinned_mutex_);
  const auto later = pinned_.upper_bound(bytes.data());
  if (later == pinned_.begin()) return {};
  const auto& [first, range] = *std::prev(later);
  const std::size_t offset =
      std::bit_cast<std::uintptr_t>(bytes.data()) - std::bit_cast<std::uintptr_t>(first);
  return offset + bytes.size() <= range.bytes ? location{range.memory, offset} : location();
}

}  // namespace fusile::gpu
