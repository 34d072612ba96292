#pragma once

#include <atomic>
#include <mutex>
#include <thread>

namespace fusile::base {

/// How many forks lie between this process and the one that loaded the library.
unsigned fork_depth();

/// A mutex that throws `error` where a plain one would wait for ever. Taking every lock before a
/// fork would be no cure: NVIDIA's driver forks while it starts, under those very locks.
class checked_mutex {
 public:
  /// Whether it is in use by this thread, or by one that a fork left behind.
  bool would_hang() const;

  void lock();
  void unlock();

  /// Lets go of the lock for a while, in the middle of the holder's work. It still counts as a
  /// user, so that a fork meanwhile is noticed.
  class released_scope {
   public:
    explicit released_scope(checked_mutex& held);
    released_scope(const released_scope&) = delete;
    released_scope& operator=(const released_scope&) = delete;
    ~released_scope();

   private:
    checked_mutex& held_;
    const checked_mutex* outer_;
  };

  /// Waits, with the lock held, until every `released_scope` has done its work.
  void wait_for_released_scopes() const;

 private:
  bool is_orphaned() const { return users_ > 0 && users_depth_ != fork_depth(); }

  std::mutex mutex_;
  std::atomic<std::thread::id> owner_;

  /// The threads that hold it or wait for it, and the process that they belong to.
  std::atomic<int> users_ = 0;
  std::atomic<unsigned> users_depth_ = 0;
  std::atomic<int> released_scopes_ = 0;
};

}  // namespace fusile::base
