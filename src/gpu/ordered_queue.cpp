#include "gpu/ordered_queue.hpp"

#include "base/fail.hpp"
#include "runtime/device_lost.hpp"

namespace fusile::gpu {
namespace {

/// From this many fences on, a flush looks for some that have been passed.
constexpr std::size_t many_fences = 64;

/// A caller that is this far ahead waits, as it would for a driver.
constexpr std::size_t max_backlog = 4096;

}  // namespace

void ordered_queue::await(std::unique_lock<std::mutex>& lock,
                          const std::function<bool()>& condition) {
  if (!condition() && base::fork_depth() != fork_depth_)
    fail("the device was at work when this process forked; call exec, or use the cpu device");
  progress_.wait(lock, [&] { return failure_ || condition(); });
  if (failure_) throw runtime::device_lost(*failure_);
}

void ordered_queue::defer(std::function<void()> work) {
  std::unique_lock lock(mutex_);
  await(lock, [&] { return backlog_.size() < max_backlog; });
  backlog_.push_back(std::move(work));
  if (has_backlog_.exchange(true)) return;
  lock.unlock();
  try {
    worker_ = std::async(std::launch::async, &ordered_queue::work_off_backlog, this);
  } catch (const std::exception&) {
    work_off_backlog();  // There is no room for a thread.
  }
}

void ordered_queue::work_off_backlog() noexcept {
  std::unique_lock lock(mutex_);
  try {
    while (!backlog_.empty()) {
      const std::function<void()> work = std::move(backlog_.front());
      backlog_.pop_front();
      lock.unlock();
      work();
      lock.lock();
      progress_.notify_all();
    }
    has_backlog_ = false;
  } catch (const std::exception& problem) {
    lock.lock();
    failure_ = problem.what();
  }
  progress_.notify_all();
}

void ordered_queue::drain() {
  if (!has_backlog_) return;
  std::unique_lock lock(mutex_);
  await(lock, [&] { return !has_backlog_; });
}

void ordered_queue::in_order(const std::function<void()>& work) {
  return has_backlog_ ? defer(work) : work();
}

void ordered_queue::clear(runtime::location start, std::uint64_t bytes) {
  note_work();
  if (!has_backlog_) return device_.clear(start, bytes);
  defer([=, this] { device_.clear(start, bytes); });
}

void ordered_queue::copy(runtime::location destination, runtime::location source,
                         std::uint64_t bytes) {
  note_work();
  in_order([=, this] { device_.copy(destination, source, bytes); });
}

void ordered_queue::flush() {
  if (latest_ == flushed_) return in_order([this] { device_.flush(); });
  in_order([this] { add_fence(); });
  ++flushed_;
}

void ordered_queue::add_fence() {
  std::shared_ptr<fence> end = device_.end_of_work();
  std::unique_lock lock(mutex_);
  if (fences_.size() >= many_fences) {
    const runtime::ticket older = reached_ + many_fences / 2;
    lock.unlock();
    has_reached(older);
    lock.lock();
  }
  fences_.push_back(std::move(end));
}

void ordered_queue::wait() {
  drain();
  flush();
  device_.wait();
  note_reached(flushed_);
}

bool ordered_queue::has_reached(runtime::ticket point) {
  if (point <= reached_) return true;
  std::unique_lock lock(mutex_);
  if (point <= reached_) return true;
  if (point > reached_ + fences_.size()) return false;
  const std::shared_ptr<fence> end = fences_[point - reached_ - 1];
  lock.unlock();
  if (end && !end->is_passed()) return false;
  note_reached(point);
  return true;
}

void ordered_queue::wait_for(runtime::ticket point) {
  if (point <= reached_) return;
  std::unique_lock lock(mutex_);
  await(lock, [&] { return point <= reached_ + fences_.size(); });
  if (point <= reached_) return;
  const std::shared_ptr<fence> end = fences_[point - reached_ - 1];
  lock.unlock();
  if (end) end->wait();
  note_reached(point);
}

void ordered_queue::note_reached(runtime::ticket point) {
  const std::scoped_lock lock(mutex_);
  for (; reached_ < point; ++reached_) fences_.pop_front();
}

}  // namespace fusile::gpu
