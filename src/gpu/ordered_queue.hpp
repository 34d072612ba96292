#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>

#include "base/forks.hpp"
#include "gpu/driver.hpp"

namespace fusile::gpu {

/// A driver's queue as the runtime sees it, with a fence for each ticket.
///
/// The pacer must wait between the pieces of a long launch. So that the caller need not, such a
/// launch and all calls after it go to a *backlog*, which a thread works off and then ends.
class ordered_queue final : public runtime::queue {
 public:
  explicit ordered_queue(driver& device) : device_(device) {}

  /// Whether calls of the driver must go through `defer`, or come after `drain`.
  bool has_backlog() const { return has_backlog_; }
  void defer(std::function<void()> work);
  void drain();

  std::unique_ptr<runtime::allocation> allocate(std::uint64_t bytes) override {
    return device_.allocate(bytes);
  }
  void upload(runtime::location destination, std::span<const std::byte> bytes) override {
    device_.upload(destination, bytes);
  }
  void download(runtime::location source, std::span<std::byte> bytes) override {
    device_.download(source, bytes);
  }
  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) override {
    return device_.allocate_pinned(bytes);
  }
  void clear(runtime::location start, std::uint64_t bytes) override;
  void copy(runtime::location destination, runtime::location source, std::uint64_t bytes) override;
  void flush() override;
  void wait() override;

  runtime::ticket note_work() override { return latest_ = flushed_ + 1; }
  runtime::ticket latest() const override { return latest_; }
  bool has_reached(runtime::ticket point) override;
  void wait_for(runtime::ticket point) override;

  runtime::queue& native() override { return device_; }
  void in_order(const std::function<void()>& work) override;
  std::unique_ptr<runtime::device_clock> make_clock() override { return device_.make_clock(); }
  bool shows_names() const override { return device_.shows_names(); }

 private:
  void add_fence();
  void note_reached(runtime::ticket point);
  void work_off_backlog() noexcept;
  /// Waits, with `mutex_` held, for the thread to bring that about.
  void await(std::unique_lock<std::mutex>& lock, const std::function<bool()>& condition);

  driver& device_;
  const unsigned fork_depth_ = base::fork_depth();
  runtime::ticket flushed_ = 0;
  std::atomic<runtime::ticket> latest_ = 0;
  std::atomic<runtime::ticket> reached_ = 0;
  std::atomic<bool> has_backlog_ = false;

  std::mutex mutex_;
  std::condition_variable progress_;
  /// Those of the tickets after `reached_`, as far as the driver has been given them.
  std::deque<std::shared_ptr<fence>> fences_;
  std::deque<std::function<void()>> backlog_;
  /// What the backlog failed with. Its work has been reported as started, so the device is lost.
  std::optional<std::string> failure_;
  /// Last, since destroying it waits for the thread.
  std::future<void> worker_;
};

}  // namespace fusile::gpu
