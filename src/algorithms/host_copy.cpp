#include "algorithms/host_copy.hpp"

#include <algorithm>
#include <cstring>

#include "algorithms/page_faults.hpp"
#include "base/host_memory.hpp"

namespace fusile::algorithms {
namespace {

/// Copies `count` numbers of `size` bytes that lie a stride apart on each side.
void copy_numbers(std::byte* to, std::size_t to_stride, const std::byte* from,
                  std::size_t from_stride, std::size_t size, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_stride, from + i * from_stride, size);
  }
}

/// The first and the end of the bytes that differ.
std::pair<std::size_t, std::size_t> difference(const std::byte* a, const std::byte* b,
                                               std::size_t first, std::size_t end) {
  constexpr std::size_t stride = 4096;
  const auto is_same_from = [&](std::size_t at) {
    return std::memcmp(a + at, b + at, stride) == 0;
  };
  while (first + stride <= end && is_same_from(first)) first += stride;
  while (first < end && a[first] == b[first]) ++first;
  while (first + stride <= end && is_same_from(end - stride)) end -= stride;
  while (first < end && a[end - 1] == b[end - 1]) --end;
  return {first, end};
}

host_copy::memory uninitialized(std::size_t bytes) {
  host_copy::memory fresh(new std::byte[bytes]);
  base::prefer_huge_pages({fresh.get(), bytes});
  return fresh;
}

}  // namespace

host_copy::host_copy(detail::element_layout layout, std::int64_t capacity, const memory& contents)
    : layout_(std::move(layout)),
      capacity_(capacity),
      current_(contents ? contents : uninitialized(offset_of(capacity) + 1)),
      on_device_(uninitialized(offset_of(capacity))) {
  if (!contents) return;
  end_ = capacity;
  std::memset(on_device_.get(), 0, offset_of(end_));
}

std::shared_ptr<host_copy> host_copy::absent(const detail::element_layout& layout,
                                             std::int64_t capacity) {
  auto made = std::make_shared<host_copy>(layout, 0);
  made->capacity_ = capacity;
  made->current_ = inaccessible_pages(made->pages().size());
  made->is_absent_ = made->has_own_pages_ = true;
  return made;
}

void host_copy::restore(const char* call, element_cache& source) {
  if (!is_absent_) return;
  const std::int64_t count = source.outline().size();
  on_device_ = uninitialized(offset_of(capacity_));
  const std::span fetched(on_device_.get(), offset_of(count));
  download(call, source.for_reading(), 0, fetched);
  open_pages(pages(), fetched);
  end_ = count;
  is_absent_ = false;
}

void host_copy::retract(const char* call, element_cache& target) {
  const auto send_all = [&] { send(call, target, begin_, end_); };
  if (is_absent_ || !has_own_pages_ || mappings > 0) return send_all();
  close_pages(pages(), send_all);
  on_device_ = nullptr;
  end_ = 0;
  is_absent_ = true;
}

detail::scalars host_copy::get(std::int64_t position) const {
  detail::scalars value;
  for (const dtype type : layout_.types) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, data() + offset_of(position) + layout_.offsets[value.size()], size_of(type));
    value.emplace_back(type, bits);
  }
  return value;
}

void host_copy::set(std::int64_t position, const detail::scalars& value) noexcept {
  for (std::size_t leaf = 0; leaf < value.size(); ++leaf) {
    const std::uint64_t bits = value[leaf].bits();
    for (std::byte* elements : {data(), on_device_.get()}) {
      std::memcpy(elements + offset_of(position) + layout_.offsets[leaf], &bits,
                  size_of(layout_.types[leaf]));
    }
  }
}

void host_copy::extend(const char* call, element_cache& source, std::int64_t first,
                       std::int64_t end) {
  // Nothing refers to what lies outside the span, so it is fetched in place.
  const auto fill = [&](std::int64_t from, std::int64_t to) {
    const std::span bytes(data() + offset_of(from), offset_of(to - from));
    download(call, source.for_reading(), from, bytes);
    std::ranges::copy(bytes, on_device_.get() + offset_of(from));
  };
  if (begin_ == end_) begin_ = end_ = first;
  if (first < begin_) {
    fill(first, begin_);
    begin_ = first;
  }
  if (end > end_) {
    fill(end_, end);
    end_ = end;
  }
}

void host_copy::send(const char* call, element_cache& target, std::int64_t first,
                     std::int64_t end) {
  if (is_absent_) return;
  const auto [low, high] = difference(data(), on_device_.get(), offset_of(std::max(first, begin_)),
                                      offset_of(std::min(end, end_)));
  if (low >= high) return;
  const auto start = static_cast<std::int64_t>(low / layout_.size);
  const auto count = static_cast<std::int64_t>((high - 1) / layout_.size) + 1 - start;

  // Read once, since another thread may be writing elements in between.
  const memory snapshot = uninitialized(offset_of(count));
  const std::span sent(snapshot.get(), offset_of(count));
  std::memcpy(sent.data(), data() + offset_of(start), sent.size());
  ops::columns values;
  for (const dtype type : layout_.types) {
    const std::size_t size = size_of(type);
    std::vector<std::byte> packed;
    if (size < layout_.size) {
      packed.resize(count * size);
      copy_numbers(packed.data(), size, &sent[layout_.offsets[values.size()]], layout_.size, size,
                   count);
    }
    values.push_back(detail::upload(call, packed.empty() ? sent : std::span(packed), count, type,
                                    detail::placement(target.outline().where())));
  }
  target.for_writing().write(call, start, std::move(values));
  std::ranges::copy(sent, on_device_.get() + offset_of(start));
}

host_copy::block host_copy::fetch(const char* call, vector_buffer& source, std::int64_t first,
                                  std::int64_t end) const {
  if (first >= end) return {};
  block fetched{first, std::vector<std::byte>(offset_of(end - first))};
  download(call, source, first, fetched.bytes);
  return fetched;
}

void host_copy::download(const char* call, vector_buffer& source, std::int64_t first,
                         std::span<std::byte> elements) const {
  const auto count = static_cast<std::int64_t>(elements.size() / layout_.size);
  const ops::columns leaves = source.read(call, first, count);
  // Padding is compared along with the numbers.
  if (leaves.size() > 1) std::ranges::fill(elements, std::byte{});
  for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
    const std::size_t size = size_of(layout_.types[leaf]);
    std::vector<std::byte> packed(size < layout_.size ? count * size : 0);
    leaves[leaf].copy_to(packed.empty() ? elements : std::span(packed), layout_.types[leaf]);
    if (packed.empty()) continue;
    copy_numbers(&elements[layout_.offsets[leaf]], layout_.size, packed.data(), size, size, count);
  }
}

void host_copy::store(const block& fetched, bool has_gaps) noexcept {
  if (fetched.bytes.empty()) return;
  std::byte* const current = data() + offset_of(fetched.first);
  std::byte* const before = on_device_.get() + offset_of(fetched.first);
  if (has_gaps) {
    for (std::size_t i = 0; i < fetched.bytes.size(); ++i) {
      if (fetched.bytes[i] != before[i]) current[i] = fetched.bytes[i];
    }
  } else {
    std::ranges::copy(fetched.bytes, current);
  }
  std::ranges::copy(fetched.bytes, before);
}

void host_copy::resize(std::int64_t count) noexcept {
  if (is_exposed && !is_absent_ && count > end_) {
    for (std::byte* elements : {data(), on_device_.get()}) {
      std::memset(elements + offset_of(end_), 0, offset_of(count - end_));
    }
    end_ = count;
  }
  end_ = std::min(end_, count);
  begin_ = std::min(begin_, end_);
}

}  // namespace fusile::algorithms
