#include "algorithms/vector_state.hpp"

#include <algorithm>
#include <utility>

namespace fusile::detail {

using algorithms::vector_buffer;

vector_buffer& vector_state::for_reading(const char* call, std::int64_t first, std::int64_t end) {
  if (on_host) on_host->send(call, elements, first, end);
  return elements.for_reading();
}

void vector_state::prepare_to_grow(const char* call, std::int64_t count) {
  if (on_host && count > on_host->capacity()) on_host->send(call, elements, 0, size);
}

void vector_state::assign(const char* call, columns values) {
  if (on_host && !on_host->is_absent()) {
    vector_edit edit(call, *this, 0, values.front().size(), /*has_gaps=*/false);
    edit.buffer().assign(std::move(values));
    edit.prepare();
    return edit.commit();
  }
  elements.assign(std::move(values));
  publish();
}

void vector_state::publish() noexcept {
  size = elements.outline().size();
  home = elements.outline().where();
  if (on_host && size > on_host->capacity()) drop_host_copy();
  if (on_host) on_host->resize(size);
}

void vector_state::drop_host_copy() noexcept {
  if (on_host && on_host->is_exposed) forget_exposed(on_host->data());
  on_host = nullptr;
}

vector_edit::vector_edit(const char* call, vector_state& target, std::int64_t first,
                         std::int64_t end, bool has_gaps)
    : call_(call),
      target_(target),
      buffer_(target.for_reading(call, first, end)),
      first_(first),
      end_(end),
      has_gaps_(has_gaps) {
  target.prepare_to_grow(call, end);
  target.elements.for_writing();
  // The edit will read these. A flush for that must precede the snapshot, which would otherwise
  // keep the flush from working in place.
  if (has_gaps) buffer_.read(call, first, end - first);
  before_ = buffer_;
}

vector_edit::vector_edit(vector_edit&& other) noexcept
    : call_(other.call_),
      target_(other.target_),
      buffer_(other.buffer_),
      first_(other.first_),
      end_(other.end_),
      has_gaps_(other.has_gaps_),
      before_(std::exchange(other.before_, {})),
      for_host_(std::move(other.for_host_)) {}

vector_edit::~vector_edit() {
  if (before_) buffer_ = std::move(*before_);
}

void vector_edit::prepare() {
  const auto& copy = target_.on_host;
  if (!copy || copy->is_absent() || buffer_.size() > copy->capacity()) return;
  const std::int64_t held_end = copy->is_exposed ? buffer_.size() : copy->end();
  for_host_ = copy->fetch(call_, buffer_, std::max(first_, copy->begin()),
                          std::min({end_, held_end, buffer_.size()}));
}

void vector_edit::commit() noexcept {
  before_.reset();
  target_.publish();
  if (target_.on_host) target_.on_host->store(for_host_, has_gaps_);
}

std::pair<std::int64_t, std::int64_t> span_of(const selection& part) {
  if (part.count == 0) return {0, 0};
  const std::int64_t last = part.first + part.step * (part.count - 1);
  return {std::min(part.first, last), std::max(part.first, last) + 1};
}

columns read_regularly(vector_buffer& source, const selection& part) {
  const auto [first, end] = span_of(part);
  columns values = source.read(part.call, first, end - first);
  if (part.step != 1) {
    for (array& leaf : values) leaf = leaf.slice({range({}, {}, part.step)});
  }
  return values;
}

}  // namespace fusile::detail
