// A device's copies from and to the host. None holds the lock while it waits or copies, and one
// that needs no pending work goes round the lock if another thread has it.

#include <cstring>

#include "runtime/device.hpp"
#include "runtime/trace.hpp"

namespace fusile::runtime {
namespace {

using base::checked_mutex;

/// The bytes may lie behind a raw pointer, whose elements a fault fetches by another transfer.
void touch(std::span<const std::byte> bytes) {
  if (!bytes.empty())
    std::ignore = *static_cast<const volatile std::byte*>(bytes.data()) == std::byte{};
}

location start_of(const graph::view& part) {
  location start = readable_location(part.source->outputs[part.output]);
  start.offset += part.map.offset * size_of(part.type());
  return start;
}

}  // namespace

graph::node_ptr device::upload(const char* call, std::span<const std::byte> bytes,
                               const shape& lengths, dtype type) {
  touch(bytes);
  const std::uint64_t last_call = graph::latest_serial();
  std::shared_ptr<buffer> memory = upload_beside_other_thread(call, bytes);
  if (!memory) {
    const std::scoped_lock lock(mutex_);
    on_behalf_of(call, [&] {
      release_due_orphans();
      memory = open().memory.take_unused(bytes.size());
      if (!memory) with_room([&] { memory = open().memory.take(bytes.size()); });
      if (!opened_->engine->queue().has_reached(memory->ready_at))
        wait_without_lock(call, memory->ready_at);
      const checked_mutex::released_scope unlocked(mutex_);
      const host_span timed(activity::upload, call, facts_.id, bytes.size());
      opened_->engine->queue().upload(memory->at(), bytes);
    });
  }
  graph::node_ptr made = stored_node(lengths, type, std::move(memory));
  made->evaluated_after = last_call;
  return made;
}

/// Null if it takes the lock. That includes any error, which will come again there.
std::shared_ptr<buffer> device::upload_beside_other_thread(const char* call,
                                                           std::span<const std::byte> bytes) {
  const checked_mutex::bypass_scope is_busy(mutex_);
  if (!is_busy || !is_usable_) return nullptr;
  try {
    std::shared_ptr<buffer> memory = opened_->memory.take_unused(bytes.size());
    if (!memory || !opened_->engine->queue().has_reached(memory->ready_at)) return nullptr;
    const host_span timed(activity::upload, call, facts_.id, bytes.size());
    opened_->engine->queue().upload(memory->at(), bytes);
    return memory;
  } catch (const error&) {
    return nullptr;
  }
}

void device::download(const char* call, const graph::view& part, std::span<std::byte> bytes) {
  touch(bytes);
  if (downloads_beside_other_thread(call, part, bytes)) return;
  const std::scoped_lock lock(mutex_);
  on_behalf_of(call, [&] {
    run_request({&part.source, 1});
    opened& state = open();
    const location source = start_of(part);
    const buffer& held = buffer_of(part.source->outputs[part.output]);
    std::optional<std::uint64_t> bits;
    if (state.launcher.has_mailed(held)) {
      const host_span timed(activity::wait, call, facts_.id);
      bits = state.engine->poll_mail(held.mail_number);
    }
    if (!bits) wait_without_lock(call, held.ready_at);
    // Another thread may have launched something meanwhile.
    if (!bits && state.launcher.has_mailed(held)) bits = state.engine->read_mail(held.mail_number);
    if (bits) {
      std::memcpy(bytes.data(), &*bits, bytes.size());
      return;
    }
    const checked_mutex::released_scope unlocked(mutex_);
    const host_span timed(activity::download, call, facts_.id, bytes.size());
    state.engine->queue().download(source, bytes);
  });
}

bool device::downloads_beside_other_thread(const char* call, const graph::view& part,
                                           std::span<std::byte> bytes) {
  if (!is_stored(*part.source)) return false;
  const checked_mutex::bypass_scope is_busy(mutex_);
  if (!is_busy || !is_usable_) return false;
  try {
    runtime::queue& work = opened_->engine->queue();
    if (!work.has_reached(buffer_of(part.source->outputs[part.output]).ready_at)) return false;
    const host_span timed(activity::download, call, facts_.id, bytes.size());
    work.download(start_of(part), bytes);
    return true;
  } catch (const error&) {
    return false;
  }
}

void device::wait_without_lock(const char* call, ticket point) {
  runtime::queue& work = opened_->engine->queue();
  work.flush();
  {
    const checked_mutex::released_scope unlocked(mutex_);
    const host_span timed(activity::wait, call, facts_.id);
    work.wait_for(point);
  }
  if (point == work.latest()) opened_->is_idle = true;
}

std::byte* device::pin(const char* call, std::size_t bytes) {
  std::shared_ptr<std::byte> memory;
  {
    const std::scoped_lock lock(mutex_);
    on_behalf_of(call, [&] {
      runtime::queue& work = open().engine->queue();
      const checked_mutex::released_scope unlocked(mutex_);
      memory = work.allocate_pinned(std::max<std::size_t>(bytes, 1));
    });
  }
  const std::scoped_lock lock(pinned_mutex_);
  return pinned_.emplace(memory.get(), memory).first->first;
}

void device::unpin(std::byte* first) noexcept {
  std::unique_lock lock(pinned_mutex_);
  const auto entry = pinned_.extract(first);
  lock.unlock();
}

}  // namespace fusile::runtime
