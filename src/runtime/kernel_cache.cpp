#include "runtime/kernel_cache.hpp"

#include <xxhash.h>

#include <atomic>
#include <chrono>
#include <cstdlib>

#include "base/descriptor.hpp"
#include "graph/fail.hpp"
#include "runtime/counters.hpp"
#include "runtime/device_lost.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/exit.hpp"
#include "runtime/log.hpp"

namespace fusile::runtime {
namespace {

/// Whether exit may have torn down a compiler that does not outlive the program's static objects.
std::atomic<bool> is_exiting = false;

/// Null if there is none, or if the driver refuses it, as it may after an update.
std::unique_ptr<kernel> load_cached(compiler& tool, std::string_view key) {
  const auto cached = read_cached(key);
  try {
    return cached ? tool.load(*cached) : nullptr;
  } catch (const device_lost&) {
    throw;
  } catch (const error&) {
    return nullptr;
  }
}

std::unique_ptr<kernel> build(compiler& tool, const std::string& source) {
  const loading_scope loading;
  if (is_logging(log_level::source)) log("source of the next kernel:\n" + source);
  // Drivers write caches of their own.
  const base::file_size_signal_guard guard;
  const std::string key = tool.identity() + '\n' + source;
  if (std::unique_ptr<kernel> cached = load_cached(tool, key)) return cached;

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

}  // namespace

kernel& kernel_cache::get(std::span<const std::uint64_t> structure, compiler& tool,
                          const std::function<std::string()>& write_source) {
  const XXH128_hash_t hash = XXH3_128bits(structure.data(), structure.size_bytes());
  std::unique_ptr<kernel>& cached = kernels_[{hash.high64, hash.low64}];
  if (cached) return *cached;

  const bool ends_early = !tool.outlives_statics();
  if (ends_early && is_exiting) {
    fail("the program is exiting, so no new kernel can be made; do this work before main returns");
  }
  cached = build(tool, write_source());
  // Each time, since exit works backwards and any build may have made new static objects. With
  // `atexit`, this handler would be postponed.
  if (ends_early &&
      on_exit([](int /*status*/, void* /*unused*/) { is_exiting = true; }, nullptr) != 0) {
    fail("on_exit has no room");
  }
  return *cached;
}

}  // namespace fusile::runtime
