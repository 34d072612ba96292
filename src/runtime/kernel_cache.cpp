#include "runtime/kernel_cache.hpp"

#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "base/descriptor.hpp"
#include "base/fail.hpp"
#include "base/system.hpp"
#include "runtime/counters.hpp"
#include "runtime/device_lost.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/exit.hpp"
#include "runtime/log.hpp"
#include "runtime/threads.hpp"
#include "runtime/trace.hpp"

namespace fusile::runtime {
namespace {

/// Whether exit may have torn down a compiler that does not outlive the program's static objects.
std::atomic<bool> is_exiting = false;

/// Null if there is none, or if the driver refuses it, as it may after an update.
std::unique_ptr<kernel> load_cached(compiler& tool, std::string_view key) {
  const auto cached = read_cached(key);
  if (!cached) return nullptr;
  try {
    const host_span timed(activity::compile, "load a cached kernel");
    return tool.load(*cached);
  } catch (const device_lost&) {
    throw;
  } catch (const error&) {
    return nullptr;
  }
}

std::unique_ptr<kernel> load_or_compile(compiler& tool, const std::string& source) {
  const loading_scope loading;
  if (is_logging(log_level::source)) log("source of the next kernel:\n" + source);
  // Drivers write caches of their own.
  const base::file_size_signal_guard guard;
  const std::string key = tool.identity() + '\n' + source;
  if (std::unique_ptr<kernel> cached = load_cached(tool, key)) return cached;

  const host_span timed(activity::compile, "compile a kernel");
  const auto start = std::chrono::steady_clock::now();
  const std::vector<std::byte> binary = tool.compile(source);
  std::unique_ptr<kernel> loaded = tool.load(binary);
  count_compile();
  if (is_logging(log_level::steps)) {
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    log(fmt::format("compiled a kernel in {:.0f} ms", taken.count()));
  }
  write_cached(key, binary);
  return loaded;
}

std::unique_ptr<kernel> build_kernel(compiler& tool, const std::string& source) {
  const bool ends_early = !tool.outlives_statics();
  if (ends_early && is_exiting) {
    fail("the program is exiting, so no new kernel can be made; do this work before main returns");
  }
  std::unique_ptr<kernel> built = load_or_compile(tool, source);
  // Each time, since exit works backwards and any build may have made new static objects.
  if (ends_early) base::at_exit([](std::optional<int> /*status*/) { is_exiting = true; });
  return built;
}

bool has_failed(const kernel_future& asked) {
  if (!is_finished(asked)) return false;
  try {
    asked->get();
    return false;
  } catch (...) {
    return true;
  }
}

}  // namespace

bool is_finished(const kernel_future& asked) {
  return asked->wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

structure_key key_of(std::span<const std::uint64_t> words) {
  const XXH128_hash_t hash = XXH3_128bits(words.data(), words.size_bytes());
  return {hash.high64, hash.low64};
}

kernel_future kernel_cache::request(std::span<const std::uint64_t> structure, compiler& tool,
                                    const std::function<std::string()>& write_source) {
  const structure_key key = key_of(structure);
  std::unique_lock lock(mutex_);
  auto known = kernels_.find(key);
  if (known == kernels_.end()) {
    lock.unlock();
    auto work = [&tool, source = write_source()]() mutable {
      return build_kernel(tool, std::exchange(source, {}));
    };
    kernel_future fresh = std::make_shared<kernel_future::element_type>(
        std::async(std::launch::deferred, std::move(work)));
    lock.lock();
    known = kernels_.try_emplace(key, entry{std::move(fresh)}).first;
  }
  known->second.last_request = ++requests_;
  return known->second.built;
}

void kernel_cache::build(std::span<const kernel_future> wanted) {
  std::vector<kernel_future> unfinished;
  for (const kernel_future& next : wanted) {
    if (!is_finished(next) && std::ranges::count(unfinished, next) == 0) unfinished.push_back(next);
  }
  for_each_long_job(unfinished.size(), [&](std::size_t number) { unfinished[number]->wait(); });
  try {
    for (const kernel_future& next : wanted) next->get();
  } catch (...) {
    forget_failures();
    throw;
  }
}

std::size_t kernel_cache::size() {
  const std::scoped_lock lock(mutex_);
  return kernels_.size();
}

void kernel_cache::shrink_to(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  std::map<std::uint64_t, structure_key> unused;
  for (const auto& [key, kept] : kernels_) {
    if (kept.built.use_count() == 1) unused.emplace(kept.last_request, key);
  }
  for (auto oldest = unused.begin(); oldest != unused.end() && kernels_.size() > count; ++oldest) {
    kernels_.erase(oldest->second);
  }
}

void kernel_cache::forget_failures() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(kernels_, [](const auto& kept) { return has_failed(kept.second.built); });
}

}  // namespace fusile::runtime
