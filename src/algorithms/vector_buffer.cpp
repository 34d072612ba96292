#include "algorithms/vector_buffer.hpp"

#include <algorithm>
#include <utility>

#include <fusile/creation.hpp>
#include <fusile/evaluation.hpp>

#include "algorithms/writing.hpp"
#include "ops/deferred_checks.hpp"
#include "ops/nodes.hpp"
#include "runtime/device.hpp"

namespace fusile::algorithms {
namespace {

columns rows_from(const columns& table, std::int64_t first, std::int64_t count) {
  return count == table.front().size() ? table : rows_of(table, range(first, first + count));
}

/// Plain views of the first rows. A slice might be a lazy copy, which `eval` would then make.
columns without_capacity(columns table, std::int64_t count) {
  for (array& leaf : table) {
    if (leaf.size() == count) continue;
    graph::layout part = leaf.state().values.map;
    part.lengths = count;
    if (count == 1) part.strides[0] = 0;
    leaf = leaf.state().values.source->call.is_write ? ops::with_layout(leaf, part)
                                                     : leaf.slice({range(0, count)});
  }
  return table;
}

void set_rows(columns& table, const range& part, const columns& values) {
  for (std::size_t leaf = 0; leaf < table.size(); ++leaf) table[leaf].set({part}, values[leaf]);
}

}  // namespace

columns detached(const char* call, columns values) {
  for (array& leaf : values) {
    if (ops::is_sliver(leaf)) leaf = ops::as_whole_node(call, leaf);
  }
  return values;
}

std::int64_t vector_buffer::capacity() const { return std::max({size_, reserved_, length()}); }

std::int64_t vector_buffer::written_end() const { return std::max(filled_, pending_.end()); }

void vector_buffer::reserve(const char* call, std::int64_t count) {
  if (count > std::max(size_, length())) {
    arrays_ = moved_to_buffers(call, count);
    is_allocated_ = true;
  }
  reserved_ = std::max(reserved_, count);
}

void vector_buffer::resize(std::int64_t count) noexcept {
  size_ = count;
  filled_ = std::min(filled_, count);
  pending_.count = std::min(pending_.count, count - pending_.first);
  if (pending_.count <= 0) pending_ = {};
  if (pending_.count == count && !keeps_arrays(count)) {
    arrays_ = std::exchange(pending_, {}).values;
    filled_ = count;
    is_allocated_ = false;
  }
}

void vector_buffer::assign(columns values) noexcept {
  size_ = values.front().size();
  if (keeps_arrays(size_) && values.front().device() == where_) {
    filled_ = 0;
    pending_ = size_ > 0 ? pending_write{0, size_, std::move(values)} : pending_write();
    return;
  }
  filled_ = size_;
  where_ = values.front().device();
  arrays_ = std::move(values);
  if (has_pending_write()) pending_ = {};
  is_allocated_ = false;
}

columns vector_buffer::read(const char* call, std::int64_t first, std::int64_t count) {
  const std::int64_t end = first + count;
  if (count == 0) return zeros(call, 0);
  if (pending_.first <= first && end <= pending_.end()) {
    return rows_from(pending_.values, first - pending_.first, count);
  }

  // A result that still read the arrays from before the pending write would force a copy of them.
  // So the write is applied even for a read beside it, unless that would take memory.
  const bool is_beside_write = end <= pending_.first || pending_.end() <= first;
  if (is_beside_write && first >= filled_) return zeros(call, count);
  if (!is_beside_write || end > filled_ || (has_pending_write() && updates_in_place())) flush(call);
  return count == size_ ? without_capacity(arrays_, count) : rows_from(arrays_, first, count);
}

void vector_buffer::write(const char* call, std::int64_t first, columns values) {
  const std::int64_t count = values.front().size();
  if (count == 0 || holds_already(first, values)) return;
  if (count == size_) values = detached(call, std::move(values));
  const bool hides_pending_write = first <= pending_.first && pending_.end() <= first + count;
  if (has_pending_write() && !hides_pending_write) flush(call);
  pending_ = {first, count, std::move(values)};
  resize(size_);
}

void vector_buffer::write_strided(const char* call, std::int64_t first, std::int64_t step,
                                  const columns& values) {
  flush(call);
  columns next = arrays_;
  set_rows(next, range(first, first + step * (values.front().size() - 1) + 1, step), values);
  arrays_ = std::move(next);
}

void vector_buffer::scatter(const char* call, const array& positions, const columns& values,
                            std::span<const std::int64_t> known) {
  flush(call);
  columns next;
  for (const array& leaf : arrays_) {
    next.push_back(ops::scatter(call, leaf, positions, values[next.size()]));
    if (!known.empty()) ops::drop_checks_at(next.back(), known);
  }
  arrays_ = std::move(next);
}

void vector_buffer::flush(const char* call) {
  // Memory is obtained now, while a failure can still leave the old arrays in place. Were it left
  // to a later evaluation, a size that never fits would put the old elements out of reach for good.
  columns next = length() < size_ ? grown(call) : updates_in_place() ? arrays_ : stored(call);

  const bool writes_tail = pending_.first <= filled_ && pending_.end() == size_;
  if (filled_ < size_ && !writes_tail) {
    set_rows(next, range(filled_, size_), zeros(call, size_ - filled_));
  }
  if (has_pending_write()) {
    set_rows(next, range(pending_.first, pending_.end()),
             rows_from(pending_.values, 0, pending_.count));
  }
  arrays_ = std::move(next);
  filled_ = size_;
  pending_ = {};
  is_allocated_ = true;
}

columns vector_buffer::exclusive(const char* call) {
  flush(call);
  for (const array& leaf : arrays_) ops::require_checks(call, leaf);
  detail::evaluate(arrays_);
  for (array& leaf : arrays_) {
    if (is_exclusive(leaf)) continue;
    array copy = ops::add_array(call, where_, graph::elementwise{graph::op::copy}, leaf.shape(),
                                leaf.dtype(), {leaf.state().values});
    where_.state().evaluate(call, {&copy.state().values.source, 1});
    leaf = std::move(copy);
  }
  return arrays_;
}

std::optional<columns> vector_buffer::if_exclusive() {
  const auto may_write = [&](array& leaf) {
    return !ops::has_open_checks(leaf) && is_exclusive(leaf);
  };
  if (has_pending_write() || filled_ < size_ || !std::ranges::all_of(arrays_, may_write)) return {};
  return arrays_;
}

bool vector_buffer::is_exclusive(array& leaf) const {
  const graph::view values = leaf.state().values;
  // Copies of an array share one state, which this lets go of.
  leaf = ops::to_array(values, where_);
  constexpr long own_references = 2;
  return values.is_identity() && where_.state().is_stored(*values.source) &&
         values.source.use_count() == own_references && !where_.state().is_foreign(values) &&
         values.source->outputs[values.output].memory.use_count() == 1;
}

bool vector_buffer::holds_already(std::int64_t first, const columns& values) const {
  const auto is_own = [&](const array& given, const array& own) {
    const graph::view& part = given.state().values;
    const graph::view& whole = own.state().values;
    return part.source == whole.source && part.output == whole.output && whole.is_identity() &&
           part.map.offset == first && part.map.is_contiguous();
  };
  return !has_pending_write() && first + values.front().size() <= filled_ &&
         std::ranges::equal(values, arrays_, is_own);
}

void vector_buffer::shrink_to_fit(const char* call) {
  columns values = read(call, 0, size_);
  for (array& leaf : values) leaf = ops::as_whole_node(call, leaf);
  detail::evaluate(values);
  reserved_ = 0;
  assign(std::move(values));
}

bool vector_buffer::updates_in_place() const {
  const auto is_own_buffer = [&](const array& leaf) {
    const graph::view& values = leaf.state().values;
    return values.is_identity() && where_.state().is_stored(*values.source);
  };
  return length() >= size_ && (is_allocated_ || std::ranges::all_of(arrays_, is_own_buffer));
}

columns vector_buffer::zeros(const char* call, std::int64_t count) const {
  columns leaves;
  for (const dtype type : types_) {
    leaves.push_back(detail::fill(call, count, scalar(type, 0), detail::placement(where_)));
  }
  return leaves;
}

/// New arrays of this length, which start with the filled elements.
columns vector_buffer::moved_to_buffers(const char* call, std::int64_t count) const {
  columns next;
  for (const dtype type : types_) {
    next.push_back(
        ops::to_array(graph::view::whole(where_.state().allocate(call, count, type)), where_));
  }
  if (filled_ > 0) set_rows(next, range(0, filled_), rows_from(arrays_, 0, filled_));
  return next;
}

/// With room to spare, so that appending takes linear time.
columns vector_buffer::grown(const char* call) const {
  try {
    return moved_to_buffers(call, std::max({size_, reserved_, filled_ + filled_ / 2}));
  } catch (const out_of_memory&) {
    return moved_to_buffers(call, size_);
  }
}

/// The arrays, computed into buffers of their own, without any spare capacity.
columns vector_buffer::stored(const char* call) const {
  columns next = rows_from(arrays_, 0, size_);
  std::vector<graph::node_ptr> roots;
  for (array& leaf : next) {
    leaf = ops::as_whole_node(call, leaf);
    roots.push_back(leaf.state().values.source);
  }
  where_.state().evaluate(call, roots);
  return next;
}

}  // namespace fusile::algorithms
