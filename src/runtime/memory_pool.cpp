#include "runtime/memory_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <unordered_map>

#include "base/fail.hpp"
#include "runtime/counters.hpp"

namespace fusile::runtime {
namespace {

/// Small blocks are cut from allocations of up to this size: Vulkan may allow only 4,096.
constexpr std::uint64_t slab_bytes = 4 << 20;
constexpr std::uint64_t max_blocks_in_slab = 1024;

constexpr std::size_t max_busy_blocks = 8;

std::string readable(std::uint64_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  const std::size_t power = (std::bit_width(bytes) - 1) / 10;
  const double scaled = static_cast<double>(bytes) / static_cast<double>(1ULL << (10 * power));
  return fmt::format("{:.4g} {} ({} bytes)", scaled, units[power - 1], bytes);
}

}  // namespace

buffer::buffer(memory_pool& pool, block held, std::uint64_t bytes)
    : ready_at(held.busy_until), pool_(&pool), held_(std::move(held)), bytes_(bytes) {
  count_allocation(bytes_);
}

buffer::~buffer() {
  if (pool_ == nullptr) return;
  count_release(bytes_);
  pool_->give_back(std::move(held_), bytes_);
}

memory_pool::memory_pool(queue& device, std::string device_id, std::uint64_t capacity,
                         bool recycles)
    : device_(device),
      device_id_(std::move(device_id)),
      capacity_(capacity),
      recycles_(recycles),
      limit_(capacity) {}

std::shared_ptr<buffer> memory_pool::take(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes > limit_ || in_use_ > limit_ - bytes) {
    fail<out_of_memory>("out of memory: {} more on {} would pass its {} of {}; arrays hold {}",
                        readable(bytes), device_id_,
                        limit_ == capacity_ ? "memory" : "memory limit", readable(limit_),
                        readable(in_use_));
  }

  if (!recycles_) release_idle();
  const std::uint64_t size = block_size(bytes);
  if (idle_by_size_[size].empty()) {
    // The reserve is of no use to this request. Keep it only while it is small.
    if (has_large_reserve(bytes)) release_idle();
    if (!grow(size)) {
      release_idle();
      if (!grow(size)) {
        fail<out_of_memory>("out of memory: {} has no room for {}; this process's arrays hold {}",
                            device_id_, readable(bytes), readable(in_use_));
      }
    }
  }

  std::deque<block>& idle = idle_by_size_[size];
  std::shared_ptr<buffer> taken = hand_out(idle.back(), bytes);
  idle.pop_back();
  return taken;
}

std::shared_ptr<buffer> memory_pool::take_unused(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (!recycles_ || bytes > limit_ || in_use_ > limit_ - bytes) return nullptr;
  const std::uint64_t size = block_size(bytes);
  std::deque<block>& idle = idle_by_size_[size];
  if (idle.empty() || !device_.has_reached(idle.front().busy_until)) {
    // A host that uploads faster than the device works must be held back at some point.
    const bool is_far_ahead = idle.size() >= max_busy_blocks && idle.size() * size > slab_bytes;
    if (!is_far_ahead && (has_large_reserve(bytes) || !grow(size)) && idle.empty()) return nullptr;
  }
  std::shared_ptr<buffer> taken = hand_out(idle.front(), bytes);
  idle.pop_front();
  return taken;
}

std::shared_ptr<buffer> memory_pool::hand_out(block& idle, std::uint64_t bytes) {
  auto taken = std::make_shared<buffer>(*this, std::move(idle), bytes);
  in_use_ += bytes;
  return taken;
}

bool memory_pool::has_large_reserve(std::uint64_t bytes) const {
  const std::uint64_t idle = idle_bytes();
  return idle > capacity_ / 8 || in_use_ + idle + bytes > limit_;
}

void memory_pool::set_limit(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  limit_ = std::min(bytes, capacity_);
}

void memory_pool::trim() {
  const std::scoped_lock lock(mutex_);
  release_idle();
}

void memory_pool::give_back(block held, std::uint64_t bytes) {
  if (!mutex_.would_hang()) {
    const std::scoped_lock lock(mutex_);
    in_use_ -= bytes;
    held.busy_until = device_.latest();
    try {
      return idle_by_size_[block_size(bytes)].push_back(std::move(held));
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the block is given up below.
    }
  }
  // Never freed: only a wait for the device would make that safe.
  alignas(block) std::array<std::byte, sizeof(block)> abandoned{};
  new (abandoned.data()) block(std::move(held));
}

/// Rounds up by at most an eighth, so that arrays of similar sizes can swap blocks.
std::uint64_t memory_pool::block_size(std::uint64_t bytes) const {
  const std::uint64_t step =
      recycles_ ? std::clamp<std::uint64_t>(std::bit_floor(bytes) / 8, 256, 32 << 20) : 1;
  return (std::max<std::uint64_t>(bytes, 1) + step - 1) / step * step;
}

bool memory_pool::grow(std::uint64_t block_bytes) {
  const auto blocks =
      std::clamp<std::uint64_t>(slab_bytes / block_bytes, 1, recycles_ ? max_blocks_in_slab : 1);
  const std::shared_ptr<allocation> memory = device_.allocate(blocks * block_bytes);
  if (!memory) return false;
  std::deque<block>& idle = idle_by_size_[block_bytes];
  for (std::uint64_t i = 0; i < blocks; ++i) idle.push_front({memory, i * block_bytes});
  return true;
}

void memory_pool::release_idle() {
  device_.wait();
  for (auto& [size, idle] : idle_by_size_) {
    std::unordered_map<const allocation*, long> busy_blocks;
    for (const block& piece : idle) {
      --busy_blocks.try_emplace(piece.memory.get(), piece.memory.use_count()).first->second;
    }
    std::erase_if(idle, [&](const block& piece) { return busy_blocks[piece.memory.get()] == 0; });
  }
  std::erase_if(idle_by_size_, [](const auto& entry) { return entry.second.empty(); });
}

std::uint64_t memory_pool::idle_bytes() const {
  std::uint64_t total = 0;
  for (const auto& [size, idle] : idle_by_size_) total += size * idle.size();
  return total;
}

}  // namespace fusile::runtime
