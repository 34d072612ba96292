#include "runtime/threads.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <cstring>
#include <future>
#include <thread>

#include "base/forks.hpp"
#include "base/host_memory.hpp"

namespace fusile::runtime {
namespace {

/// A program linked with -ffast-math flushes subnormals, and one that traps on invalid operations
/// would trap on idle lanes.
class default_float_environment {
 public:
  default_float_environment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  default_float_environment(const default_float_environment&) = delete;
  default_float_environment& operator=(const default_float_environment&) = delete;
  ~default_float_environment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

/// Taken when the library loads, as the user's own code may start oneTBB before a fork.
const unsigned first_depth = base::fork_depth();

/// The address space that a worker takes: its stack, and a heap of glibc's.
constexpr std::uint64_t worker_bytes = 72 << 20;

/// oneTBB starts a worker when it first has a use for it, and ends the process if that fails. This
/// occupies them all at once. They may be busy with the program's own tasks, so it does not insist.
void start_workers(tbb::task_arena& idle) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  const int count = idle.max_concurrency();
  std::atomic<int> arrived = 0;
  const auto meet = [&](int /*number*/) {
    ++arrived;
    while (arrived < count && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
  };
  idle.execute([&] { tbb::parallel_for(0, count, meet, tbb::simple_partitioner()); });
}

/// Under `ulimit -v`, the workers take at most a quarter of what is left. Null if that is none.
tbb::task_arena* make_arena() {
  const std::optional<std::uint64_t> left = base::address_space_left();
  if (!left) return new tbb::task_arena;
  const std::uint64_t workers = *left / 4 / worker_bytes;
  if (workers == 0) return nullptr;

  const default_float_environment environment;
  auto* const limited = new tbb::task_arena;
  limited->initialize(std::min<std::uint64_t>(limited->max_concurrency(), workers + 1));
  start_workers(*limited);
  return limited;
}

/// In an arena of our own, a thread that holds the device's lock and waits cannot pick up a user's
/// task that wants the lock. Its workers keep the float environment in which it was made. It is
/// never destroyed, as the destructor of a user's static object may still run kernels.
///
/// Null if there are no workers. They do not survive a fork, and one of them may have held a lock.
tbb::task_arena* arena() {
  if (base::fork_depth() != first_depth) return nullptr;
  static tbb::task_arena* const ours = make_arena();
  return ours;
}

/// Counts the kernels that are under way. A copy that shared their threads would end only with
/// them.
struct running_kernel {
  running_kernel() { ++count; }
  running_kernel(const running_kernel&) = delete;
  running_kernel& operator=(const running_kernel&) = delete;
  ~running_kernel() { --count; }

  static inline std::atomic<int> count = 0;
};

void share_out(std::int64_t count, std::int64_t grain,
               const std::function<void(std::int64_t)>& run_block) {
  const default_float_environment environment;
  using range = tbb::blocked_range<std::int64_t>;
  const auto run_range = [&](const range& blocks) {
    for (std::int64_t block = blocks.begin(); block < blocks.end(); ++block) run_block(block);
  };
  const range all(0, count, grain);
  if (count < 2 * grain || arena() == nullptr) {
    run_range(all);
  } else {
    arena()->execute([&] { tbb::parallel_for(all, run_range); });
  }
}

}  // namespace

std::int64_t thread_count() { return arena() != nullptr ? arena()->max_concurrency() : 1; }

void for_each_block(std::int64_t count, std::int64_t grain,
                    const std::function<void(std::int64_t)>& run_block) {
  if (count < 2 * grain) return share_out(count, grain, run_block);
  const running_kernel counted;
  share_out(count, grain, run_block);
}

void copy_on_threads(std::byte* to, std::span<const std::byte> from) {
  constexpr std::size_t block_bytes = std::size_t{512} << 10;
  if (from.size() <= 2 * block_bytes || running_kernel::count > 0) {
    std::ranges::copy(from, to);
    return;
  }
  share_out((from.size() + block_bytes - 1) / block_bytes, 1, [&](std::int64_t block) {
    const std::size_t done = block * block_bytes;
    std::memcpy(to + done, from.data() + done, std::min(block_bytes, from.size() - done));
  });
}

void for_each_long_job(std::size_t count, const std::function<void(std::size_t)>& run_job) {
  std::atomic<std::size_t> next = 0;
  const auto take_jobs = [&] {
    for (std::size_t number = next++; number < count; number = next++) run_job(number);
  };
  // Under `ulimit -v`, the arena's workers have taken all the room that threads may have.
  const bool may_start_threads =
      count > 1 && base::fork_depth() == first_depth && !base::address_space_left();
  std::vector<std::future<void>> helpers;
  try {
    while (may_start_threads &&
           helpers.size() + 1 < std::min<std::size_t>(count, std::thread::hardware_concurrency())) {
      helpers.push_back(std::async(std::launch::async, take_jobs));
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // This thread does the jobs of those that did not start.
  }
  take_jobs();
  for (std::future<void>& helper : helpers) helper.get();
}

void run_here(const std::function<void()>& work) {
  const default_float_environment environment;
  work();
}

void run_both(const std::function<void()>& first, const std::function<void()>& second) {
  if (arena() != nullptr) {
    // oneTBB runs its last argument at once, so a lone thread walks memory forwards.
    arena()->execute([&] { tbb::parallel_invoke(second, first); });
  } else {
    first();
    second();
  }
}

}  // namespace fusile::runtime
