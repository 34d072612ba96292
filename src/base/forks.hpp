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

  /// Lets a thread do, while another holds the lock, what needs only that the guarded thing is not
  /// torn down meanwhile. It counts as a `released_scope`.
  class bypass_scope {
   public:
    explicit bypass_scope(checked_mutex& busy);
    bypass_scope(const bypass_scope&) = delete;
    bypass_scope& operator=(const bypass_scope&) = delete;
    ~bypass_scope();

    /// False if the thread should take the lock after all: it is free or closed, or it would throw.
    explicit operator bool() const { return is_entered_; }

   private:
    checked_mutex& busy_;
    bool is_entered_ = false;
  };

  /// Waits, with the lock held, until every `released_scope` has done its work.
  void wait_for_released_scopes() const;

  /// Takes the lock for good, and lets nobody bypass it.
  void close();

 private:
  bool is_orphaned() const { return users_ > 0 && users_depth_ != fork_depth(); }

  std::mutex mutex_;
  std::atomic<std::thread::id> owner_;

  /// The threads that hold it or wait for it, and the process that they belong to.
  std::atomic<int> users_ = 0;
  std::atomic<unsigned> users_depth_ = 0;
  std::atomic<int> released_scopes_ = 0;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace fusile::base
