#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

// Work is shared among threads here and nowhere else. It runs with the default rounding and with
// subnormals, whatever the caller has set. In the child of a fork it all runs on the calling
// thread, and under `ulimit -v` on as many threads as there is room for.
namespace fusile::runtime {

/// How many threads may work at once.
std::int64_t thread_count();

/// Calls `run_block` for each number below `count`. A task takes about `grain` blocks or more, and
/// work for fewer than two tasks stays on the calling thread.
void for_each_block(std::int64_t count, std::int64_t grain,
                    const std::function<void(std::int64_t)>& run_block);

/// One core copies memory more slowly than PCIe does, so a large copy is shared out.
void copy_on_threads(std::byte* to, std::span<const std::byte> from);

/// Calls `run_job`, which must not throw, for each number below `count`, on threads that last only
/// as long. A job may take seconds, so it must not occupy the threads that kernels run on.
void for_each_long_job(std::size_t count, const std::function<void(std::size_t)>& run_job);

/// Runs `work` on the calling thread.
void run_here(const std::function<void()>& work);

/// Runs both, side by side if a thread is free. For use inside the functions above.
void run_both(const std::function<void()>& first, const std::function<void()>& second);

}  // namespace fusile::runtime
