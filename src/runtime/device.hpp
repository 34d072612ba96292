#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "base/forks.hpp"
#include "plan/cuts.hpp"
#include "runtime/backend.hpp"
#include "runtime/launcher.hpp"
#include "runtime/orphans.hpp"
#include "runtime/readers.hpp"

namespace fusile::runtime {

/// One device with its memory and kernels, opened on first use. Its lock guards the graph of every
/// array on it, so all methods may be called from any thread. Compiling, copying and waiting go on
/// without it. `call` names the public function in errors.
class device {
 public:
  explicit device(found_device found) : facts_(std::move(found)) {}

  const found_device& facts() const { return facts_; }

  /// A stored node with these row-major elements.
  graph::node_ptr upload(const char* call, std::span<const std::byte> bytes, const shape& lengths,
                         dtype type);

  /// A stored node whose elements are whatever its memory held.
  graph::node_ptr allocate(const char* call, const shape& lengths, dtype type);

  /// Waits for a contiguous view and copies it to `bytes`.
  void download(const char* call, const graph::view& part, std::span<std::byte> bytes);

  /// Host memory that transfers need not stage. `unpin` takes what `pin` gave.
  std::byte* pin(const char* call, std::size_t bytes);
  void unpin(std::byte* first) noexcept;

  /// Starts the work that stores `roots`.
  void evaluate(const char* call, std::span<const graph::node_ptr> roots);

  /// Takes note of a new node. If much work is pending behind it, runs the older part of that.
  void record(const char* call, const graph::node_ptr& fresh);

  /// Has a status word run along with the work that it checks.
  void record_check(graph::node& checked, const graph::node_ptr& status);

  /// Takes note that pending work holds a stored node whose last handle is gone.
  void note_orphan(const graph::node_ptr& stored) noexcept { orphans_.add(stored); }

  /// A stored node in memory that the user owns, which is only ever read.
  graph::node_ptr adopt(const char* call, std::shared_ptr<allocation> memory, const shape& lengths,
                        dtype type);

  /// The address of a stored view, for the user to write to. Whatever reads its node throws, until
  /// `take_back`.
  std::uint64_t lend(const graph::view& part);
  void take_back(const graph::view& lent);

  /// For a back end to order the user's work with its own. The lock does not guard it.
  runtime::queue& queue(const char* call);

  static bool is_stored(const graph::node& asked) { return asked.has_memory; }
  /// The one value of a node that is a constant and has not been stored.
  std::optional<scalar> constant_of(const graph::node& asked);

  /// What a view is a pending copy of, if that is all that it is.
  std::optional<graph::view> original_of(const graph::view& copy);
  /// Whether a view is of memory that the user owns.
  bool is_foreign(const graph::view& part);
  std::vector<std::string> explain(std::span<const graph::node_ptr> roots);

  /// Passes over a device whose loss has been thrown already, so that the others can be waited for.
  void wait();
  void trim();
  void set_memory_limit(std::uint64_t bytes);

  /// Like `wait`, but passes over a device that the program has reset.
  void wait_at_exit();

  /// Does that, and keeps the lock, so that a thread which outlives `main` stops at its next call
  /// and never meets a driver that has been torn down.
  void close();

 private:
  struct opened {
    opened(std::unique_ptr<runtime::engine> running, const found_device& facts);

    std::unique_ptr<runtime::engine> engine;
    memory_pool memory;
    kernel_cache kernels;

    schedule_cache schedules;
    runtime::launcher launcher;
    bool is_idle = true;
  };

  /// Runs `work`, and puts the name of the user's call before any error from the layers below.
  template <class Work>
  auto on_behalf_of(const char* call, const Work& work) {
    try {
      if (!loss_) return work();
    } catch (const error&) {
      rethrow_unless_lost(call);
    }
    throw_loss(call);
  }
  void rethrow_unless_lost(const char* call);
  [[noreturn]] void throw_loss(const char* call) const;

  // These are in transfers.cpp.
  std::shared_ptr<buffer> upload_beside_other_thread(const char* call,
                                                     std::span<const std::byte> bytes);
  bool downloads_beside_other_thread(const char* call, const graph::view& part,
                                     std::span<std::byte> bytes);
  void wait_without_lock(const char* call, ticket point);

  opened& open();
  void wait_if_busy();
  void wait_unless_reset();

  // These are in evaluation.cpp.
  using node_list = std::span<const graph::node_ptr>;
  enum class role : std::uint8_t {
    cut,
    /// The program wants the roots. They are not run if they might need cuts first.
    request,
    request_after_cuts,
  };
  void run_request(node_list roots);
  void run_finished_turns(const graph::node_ptr& latest);
  void run_cuts(node_list seeds, plan::occasion reason);
  void try_cuts(node_list seeds, const plan::cut_request& asked, bool adds_readers);
  void release_due_orphans();
  void release(const orphan_list::nodes& orphans, std::uint64_t last_call);
  void with_room(const std::function<void()>& work);
  std::vector<plan::schedule> plan_without_running(node_list roots);
  plan::cut_request request_for(plan::occasion reason) const;
  std::uint64_t spare_bytes() const;
  bool run(node_list roots, role purpose);
  void note_request();
  void prepare(cached_schedule& steps);
  void bound_kernels();

  const found_device facts_;
  base::checked_mutex mutex_;
  /// Of the latest graph. A member, so that its memory is used again.
  plan::topological_order order_;
  std::uint64_t graphs_listed_ = 0;
  reader_index readers_;
  orphan_list orphans_;
  plan::loop_history loops_;
  /// The latest call before the last evaluation or upload.
  std::uint64_t last_pause_ = 0;
  std::optional<opened> opened_;

  /// Why the device is of no more use, once it is.
  std::optional<std::string> loss_;
  /// Whether it is open and not lost, for threads that do not hold the lock.
  std::atomic<bool> is_usable_ = false;

  std::mutex pinned_mutex_;
  std::map<std::byte*, std::shared_ptr<std::byte>> pinned_;
};

}  // namespace fusile::runtime
