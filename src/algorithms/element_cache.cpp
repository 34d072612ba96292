#include "algorithms/element_cache.hpp"

#include <algorithm>
#include <cstring>

#include "ops/deferred_checks.hpp"

namespace fusile::algorithms {
namespace {

constexpr const char* call = "device_vector";

/// A transfer of this many elements costs little more than one of a single element.
constexpr std::int64_t page_length = 4096;

// These bound the host memory of one vector of numbers: 8 MiB of pages, or 512 MiB once reads keep
// coming back to pages that were dropped, and 50 MiB of writes.
constexpr std::size_t max_pages = 256;
constexpr std::size_t max_revisited_pages = 16384;
constexpr std::size_t max_unsent_leaves = std::size_t{1} << 20U;

}  // namespace

vector_buffer& element_cache::for_reading() {
  if (!unsent_.empty()) send();
  return sent_;
}

vector_buffer& element_cache::for_writing() {
  forget_pages();
  return for_reading();
}

detail::scalars element_cache::get(std::int64_t position) {
  const auto unsent = unsent_.find(position);
  const bool is_on_device = unsent == unsent_.end() && position < sent_.written_end();
  const page* fetched = is_on_device ? page_number(position / page_length) : nullptr;
  if (is_on_device && fetched == nullptr) return detail::fetch(sent_.read(call, position, 1));

  detail::scalars value;
  for (const dtype type : sent_.types()) {
    std::uint64_t bits = unsent == unsent_.end() ? 0 : unsent_bits_[unsent->second + value.size()];
    if (is_on_device) {
      const std::size_t offset = position % page_length * size_of(type);
      std::memcpy(&bits, &(*fetched)[value.size()][offset], size_of(type));
    }
    value.emplace_back(type, bits);
  }
  return value;
}

void element_cache::set(std::int64_t position, const detail::scalars& value) {
  auto entry = unsent_.find(position);
  if (entry == unsent_.end()) {
    if (unsent_bits_.size() >= max_unsent_leaves) send();
    unsent_bits_.resize(unsent_bits_.size() + value.size());
    entry = unsent_.emplace(position, unsent_bits_.size() - value.size()).first;
  }
  std::ranges::transform(value, &unsent_bits_[entry->second], &scalar::bits);
  if (position == sent_.size()) sent_.resize(position + 1);
}

void element_cache::resize(std::int64_t count) noexcept {
  if (sent_.size() - count > std::ssize(unsent_)) {
    std::erase_if(unsent_, [&](const auto& entry) { return entry.first >= count; });
  } else {
    for (std::int64_t position = count; position < sent_.size(); ++position)
      unsent_.erase(position);
  }
  if (count < sent_.written_end()) {
    std::erase_if(pages_, [&](const auto& kept) { return kept.first * page_length >= count; });
    if (const auto last = pages_.find(count / page_length); last != pages_.end()) {
      for (std::vector<std::byte>& leaf : last->second) {
        const std::size_t kept_bytes = leaf.size() / page_length * (count % page_length);
        std::fill(leaf.begin() + kept_bytes, leaf.end(), std::byte{});
      }
    }
  }
  sent_.resize(count);
  if (unsent_.empty()) unsent_bits_ = std::vector<std::uint64_t>();
}

/// Null if an element of the page came through a bad index, which must not spoil the others.
const element_cache::page* element_cache::page_number(std::int64_t number) {
  if (const auto known = pages_.find(number); known != pages_.end()) return &known->second;

  const std::int64_t first = number * page_length;
  const std::int64_t count = std::min(page_length, sent_.written_end() - first);
  const ops::columns leaves = sent_.read(call, first, count);
  page fetched;
  for (const array& leaf : leaves) {
    if (!ops::passes_checks(call, leaf)) return nullptr;
    // A flush can raise `written_end` over zeros, so every page has its full length.
    std::vector<std::byte>& bytes = fetched.emplace_back(page_length * size_of(leaf.dtype()));
    leaf.copy_to(std::span(bytes).first(count * size_of(leaf.dtype())), leaf.dtype());
  }
  const bool revisits = ++fetches_ > sent_.size() / page_length + 1;
  if (pages_.size() >= (revisits ? max_revisited_pages : max_pages)) pages_.clear();
  return &(pages_[number] = std::move(fetched));
}

void element_cache::assign(ops::columns values) noexcept {
  if (!unsent_.empty()) resize(0);
  forget_pages();
  sent_.assign(std::move(values));
}

void element_cache::forget_pages() noexcept {
  pages_.clear();
  fetches_ = 0;
}

void element_cache::send() {
  std::vector<std::pair<std::int64_t, std::size_t>> entries(unsent_.begin(), unsent_.end());
  std::ranges::sort(entries);
  ops::columns values;
  for (const dtype type : sent_.types()) {
    std::vector<std::byte> bytes(entries.size() * size_of(type));
    for (std::size_t i = 0; i < entries.size(); ++i) {
      std::memcpy(&bytes[i * size_of(type)], &unsent_bits_[entries[i].second + values.size()],
                  size_of(type));
    }
    values.push_back(from_bytes(bytes, entries.size(), type, sent_.where()));
  }

  if (entries.back().first - entries.front().first < std::ssize(entries)) {
    sent_.write(call, entries.front().first, std::move(values));
  } else {
    std::vector<std::int64_t> positions(entries.size());
    std::ranges::transform(entries, positions.begin(), [](auto entry) { return entry.first; });
    sent_.scatter(call, asarray(positions, sent_.where()), values, positions);
  }
  forget_pages();
  unsent_ = decltype(unsent_)();
  unsent_bits_ = std::vector<std::uint64_t>();
}

}  // namespace fusile::algorithms
