#pragma once

#include <unordered_map>
#include <vector>

#include <fusile/detail/columns.hpp>

#include "algorithms/vector_buffer.hpp"

namespace fusile::algorithms {

/// Lets the host use a vector one element at a time without a transfer for each: writes are
/// gathered and sent together, and reads fetch and keep a page. No method that throws changes an
/// element.
class element_cache {
 public:
  element_cache(dtypes types, const device& where) : sent_(std::move(types), where) {}

  /// For the size, the types and the device. It lacks the writes that were not sent yet.
  const vector_buffer& outline() const { return sent_; }

  /// The elements, with every write sent.
  vector_buffer& for_reading();
  vector_buffer& for_writing();

  detail::scalars get(std::int64_t position);

  /// `position` may be the size, to append.
  void set(std::int64_t position, const detail::scalars& value);

  void reserve(std::int64_t count) { sent_.reserve("reserve", count); }
  void resize(std::int64_t count) noexcept;
  /// Drops the unsent writes, without a transfer.
  void assign(ops::columns values) noexcept;

 private:
  /// The bytes of each leaf.
  using page = std::vector<std::vector<std::byte>>;

  const page* page_number(std::int64_t number);
  void forget_pages() noexcept;
  void send();

  vector_buffer sent_;
  std::unordered_map<std::int64_t, page> pages_;

  /// How many pages were fetched since the elements last changed.
  std::int64_t fetches_ = 0;

  /// From a position to where its leaves start in `unsent_bits_`.
  std::unordered_map<std::int64_t, std::size_t> unsent_;
  std::vector<std::uint64_t> unsent_bits_;
};

}  // namespace fusile::algorithms
