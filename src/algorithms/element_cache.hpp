#pragma once

#include <unordered_map>
#include <vector>

#include <fusile/detail/columns.hpp>

#include "algorithms/layers.hpp"

namespace fusile::algorithms {

/// Lets the host use a vector one element at a time without a transfer for each: writes are
/// gathered and sent together, and reads fetch and keep a page.
class element_cache {
 public:
  element_cache(dtypes types, const device& where) : sent_(std::move(types), where) {}

  /// For the size, the types and the device. It lacks the writes that were not sent yet.
  const layers& outline() const { return sent_; }

  /// The elements, with every write sent.
  layers& for_reading();
  layers& for_writing();

  detail::scalars get(std::int64_t position);
  void set(std::int64_t position, const detail::scalars& value);
  void resize(std::int64_t count);

 private:
  /// The bytes of each leaf.
  using page = std::vector<std::vector<std::byte>>;

  const page& page_number(std::int64_t number);
  void forget_pages();
  void send();

  layers sent_;
  std::unordered_map<std::int64_t, page> pages_;

  /// How many pages were fetched since the elements last changed.
  std::int64_t fetches_ = 0;

  /// From a position to where its leaves start in `unsent_bits_`.
  std::unordered_map<std::int64_t, std::size_t> unsent_;
  std::vector<std::uint64_t> unsent_bits_;
};

}  // namespace fusile::algorithms
