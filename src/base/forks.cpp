#include "base/forks.hpp"

#include <pthread.h>

#include <chrono>
#include <utility>

#include "base/fail.hpp"

namespace fusile::base {
namespace {

/// Grows in each child, before the child has a second thread. Cheaper to read than a process id.
unsigned depth = 0;

thread_local const checked_mutex* released_by_this_thread = nullptr;

}  // namespace

unsigned fork_depth() {
  static const int status = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  if (status != 0) fail("pthread_atfork failed with error {}", status);
  return depth;
}

bool checked_mutex::would_hang() const {
  if (users_ == 0) return false;
  return is_orphaned() || owner_ == std::this_thread::get_id() || released_by_this_thread == this;
}

checked_mutex::released_scope::released_scope(checked_mutex& held)
    : held_(held), outer_(std::exchange(released_by_this_thread, &held)) {
  ++held_.released_scopes_;
  held_.owner_.store({}, std::memory_order_relaxed);
  held_.mutex_.unlock();
}

checked_mutex::released_scope::~released_scope() {
  --held_.released_scopes_;
  held_.mutex_.lock();
  held_.owner_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  released_by_this_thread = outer_;
}

checked_mutex::bypass_scope::bypass_scope(checked_mutex& busy) : busy_(busy) {
  if (busy_.owner_ == std::thread::id() || busy_.would_hang()) return;
  ++busy_.released_scopes_;
  is_entered_ = !busy_.is_closed_;
  if (is_entered_) {
    ++busy_.users_;
  } else {
    --busy_.released_scopes_;
  }
}

checked_mutex::bypass_scope::~bypass_scope() {
  if (!is_entered_) return;
  --busy_.users_;
  --busy_.released_scopes_;
}

void checked_mutex::close() {
  lock();
  is_closed_ = true;
  wait_for_released_scopes();
}

void checked_mutex::wait_for_released_scopes() const {
  while (released_scopes_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void checked_mutex::lock() {
  if (is_orphaned()) {
    fail(
        "another thread was inside a Fusile call when this process forked; fork while none is, or "
        "call exec");
  }
  if (would_hang()) {
    fail("Fusile was called from inside one of its own calls, as by a signal handler or callback");
  }
  users_depth_.store(fork_depth(), std::memory_order_release);
  ++users_;
  mutex_.lock();
  owner_.store(std::this_thread::get_id(), std::memory_order_relaxed);
}

void checked_mutex::unlock() {
  owner_.store({}, std::memory_order_relaxed);
  mutex_.unlock();
  --users_;
}

}  // namespace fusile::base
