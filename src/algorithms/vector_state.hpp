#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "algorithms/element_cache.hpp"
#include "algorithms/host_copy.hpp"
#include "base/forks.hpp"

// The library exports the rest of this namespace, but no public header declares these.
namespace fusile::detail {

/// What lies behind a `vector_storage`. An element's latest value is in the host copy if that holds
/// it, else among the cache's unsent writes, else in the buffer. Every method needs the lock.
struct vector_state {
  vector_state(const dtypes& its_types, const device& where)
      : elements(its_types, where), types(its_types), home(where) {}

  /// The buffer, with the latest values from `first` up to `end`.
  [[gnu::visibility("hidden")]] algorithms::vector_buffer& for_reading(const char* call,
                                                                       std::int64_t first,
                                                                       std::int64_t end);

  /// Saves what the host copy holds, if a vector of `count` elements will have to drop it.
  [[gnu::visibility("hidden")]] void prepare_to_grow(const char* call, std::int64_t count);

  /// Replaces all the elements, or on a failure none.
  [[gnu::visibility("hidden")]] void assign(const char* call, columns values);

  /// Ends a change that may have altered the size or the device.
  [[gnu::visibility("hidden")]] void publish() noexcept;

  [[gnu::visibility("hidden")]] void drop_host_copy() noexcept;

  /// Even reads take it, since they send writes and keep pages.
  base::checked_mutex lock;
  algorithms::element_cache elements;
  std::shared_ptr<algorithms::host_copy> on_host;

  /// Copies that need no lock, as every call asks for them several times.
  const dtypes types;
  std::atomic<std::int64_t> size = 0;
  std::atomic<device> home;
};

/// The vector that an exposed address lies in or just past, or null.
[[gnu::visibility("hidden")]] std::shared_ptr<vector_storage> exposed_around(const void* address);

/// Takes an address that `expose` gave out of use.
[[gnu::visibility("hidden")]] void forget_exposed(const void* address) noexcept;

/// A change to the elements from `first` up to `end` of a locked vector, in any number of steps on
/// its buffer. Unless it is committed, it is undone. Edits of several vectors are all or nothing if
/// each is prepared before the first is committed.
class [[gnu::visibility("hidden")]] vector_edit {
 public:
  /// With `has_gaps`, some elements in the range keep their values.
  vector_edit(const char* call, vector_state& target, std::int64_t first, std::int64_t end,
              bool has_gaps);
  vector_edit(vector_edit&& other) noexcept;
  vector_edit& operator=(vector_edit&&) = delete;
  ~vector_edit();

  algorithms::vector_buffer& buffer() const { return buffer_; }

  /// Does all that is left and can fail.
  void prepare();
  void commit() noexcept;

 private:
  const char* call_;
  vector_state& target_;
  algorithms::vector_buffer& buffer_;
  std::int64_t first_;
  std::int64_t end_;
  bool has_gaps_;
  std::optional<algorithms::vector_buffer> before_;
  algorithms::host_copy::block for_host_;
};

/// The elements of a selection without indices, all of which exist.
[[gnu::visibility("hidden")]] columns read_regularly(algorithms::vector_buffer& source,
                                                     const selection& part);

/// The least position of a selection without indices, and one past its greatest.
[[gnu::visibility("hidden")]] std::pair<std::int64_t, std::int64_t> span_of(const selection& part);

}  // namespace fusile::detail
