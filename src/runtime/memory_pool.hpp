#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/forks.hpp"
#include "graph/node.hpp"
#include "runtime/backend.hpp"

namespace fusile::runtime {

/// A piece of an allocation.
struct block {
  std::shared_ptr<allocation> memory;
  std::uint64_t offset = 0;
  /// The work that may still use it from its last life.
  ticket busy_until = 0;
};

/// Memory for one array or for scratch, which goes back to its pool on destruction. A device has
/// one ordered queue, so that may happen while kernels that use it are still to run.
class buffer : public graph::storage {
 public:
  buffer(memory_pool& pool, block held, std::uint64_t bytes);

  /// Memory that belongs to no pool, and is not counted.
  explicit buffer(std::shared_ptr<allocation> foreign)
      : storage{.is_foreign = true}, held_{std::move(foreign)} {}

  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  ~buffer();

  location at(std::uint64_t offset = 0) const {
    return {held_.memory.get(), held_.offset + offset};
  }

  /// Whether the user's own code is writing it, so that nothing may read it yet.
  std::atomic<bool> is_lent = false;

  /// When it may be read or, if nothing has written it yet, be uploaded to.
  std::atomic<ticket> ready_at = 0;

  /// Which of its device's steps sent its one number to the host mailbox, and to which place.
  std::uint64_t mailing_step = 0;
  std::size_t mail_number = 0;

 private:
  memory_pool* pool_ = nullptr;
  block held_;
  std::uint64_t bytes_ = 0;
};

inline graph::node_ptr stored_node(const shape& lengths, dtype type,
                                   std::shared_ptr<buffer> memory) {
  return std::make_shared<graph::node>(graph::stored{},
                                       graph::output_list{{lengths, type, std::move(memory)}});
}

/// The memory of an output of a stored node.
inline buffer& buffer_of(const graph::output& stored) {
  return static_cast<buffer&>(*stored.memory);
}

/// Keeps freed memory for reuse, since a driver takes milliseconds to allocate. `take` and `trim`
/// need the device's lock; a buffer may be destroyed on any thread.
class memory_pool {
 public:
  /// Unless it `recycles`, each buffer is a new allocation of exactly its size, so that a memory
  /// checker sees a kernel stray from it.
  memory_pool(queue& device, std::string device_id, std::uint64_t capacity, bool recycles = true);

  /// At least `bytes`, at a multiple of 64. Throws `out_of_memory`.
  std::shared_ptr<buffer> take(std::uint64_t bytes);

  /// The same for an upload, which would have to wait for memory that queued work still uses. So
  /// this takes the memory that has lain idle longest, or new memory. It needs no lock, and is null
  /// where `take` would trim or throw.
  std::shared_ptr<buffer> take_unused(std::uint64_t bytes);

  void set_limit(std::uint64_t bytes);

  /// The bytes in buffers, and how many more the limit allows.
  std::uint64_t in_use() const { return in_use_; }
  std::uint64_t available() const { return limit_ - std::min(limit_, in_use()); }

  /// Waits for the device, then frees every allocation that holds no buffer.
  void trim();

 private:
  friend class buffer;

  void give_back(block held, std::uint64_t bytes);
  std::shared_ptr<buffer> hand_out(block& idle, std::uint64_t bytes);
  bool has_large_reserve(std::uint64_t bytes) const;
  std::uint64_t block_size(std::uint64_t bytes) const;
  bool grow(std::uint64_t block_bytes);
  void release_idle();
  std::uint64_t idle_bytes() const;

  queue& device_;
  const std::string device_id_;
  const std::uint64_t capacity_;
  const bool recycles_;

  base::checked_mutex mutex_;
  std::uint64_t limit_;
  std::atomic<std::uint64_t> in_use_ = 0;
  /// Those that came back last are at the back.
  std::map<std::uint64_t, std::deque<block>> idle_by_size_;
};

}  // namespace fusile::runtime
