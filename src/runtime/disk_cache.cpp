#include "runtime/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <filesystem>

#include <fusile/cache.hpp>

#include "base/draft.hpp"
#include "base/fail.hpp"
#include "base/system.hpp"
#include "runtime/log.hpp"

// An entry is named by the hash of its key, and holds a checksum of the key and the binary, then
// the binary.
namespace fusile::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_cache_bytes = 256 << 20;
constexpr std::uintmax_t bytes_between_prunings = 8 << 20;
constexpr std::string_view extension = ".fusile-kernel";

/// Empty if there is nowhere to put one.
fs::path folder() {
  if (auto named = base::path_from_environment("FUSILE_CACHE_DIR"); !named.empty()) return named;
  const fs::path caches = base::user_cache_folder();
  return caches.empty() ? caches : caches / "fusile";
}

std::string name_for(std::string_view key) {
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::uint64_t checksum(std::string_view key, std::span<const std::byte> binary) {
  return XXH3_64bits_withSeed(binary.data(), binary.size(), XXH3_64bits(key.data(), key.size()));
}

/// An entry is code that this user will run, so no other user may have been able to write it.
bool is_trusted(const struct stat& entry) {
  return S_ISREG(entry.st_mode) && (entry.st_uid == geteuid() || entry.st_uid == 0) &&
         (entry.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Removes the oldest entries until the rest fit. Other processes may be doing the same.
void prune(const fs::path& cache) {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  std::error_code gone;
  for (const fs::directory_entry& file : fs::directory_iterator(cache)) {
    if (file.path().extension() == extension)
      entries.emplace_back(file.last_write_time(gone), file);
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t kept = 0;
  for (const auto& [written, file] : entries) {
    const std::uintmax_t size = fs::file_size(file, gone);
    if (gone) continue;
    kept += size;
    if (kept > max_cache_bytes) fs::remove(file, gone);
  }
}

/// True for a process's first entry, and then each time that it has written enough more.
bool is_pruning_due(std::uintmax_t bytes) {
  static std::atomic<std::uintmax_t> written = 0;
  const std::uintmax_t before = written.fetch_add(bytes);
  return before == 0 ||
         before / bytes_between_prunings != (before + bytes) / bytes_between_prunings;
}

void publish(const fs::path& cache, std::string_view key, std::span<const std::byte> binary) {
  if (fs::create_directories(cache)) fs::permissions(cache, fs::perms::owner_all);

  // Only its owner may use it. With the extension, one that a crash leaves is pruned in time.
  base::draft entry(cache, extension, S_IRUSR | S_IWUSR);
  const std::uint64_t sum = checksum(key, binary);
  entry.file().write(0, std::as_bytes(std::span(&sum, 1)));
  entry.file().write(sizeof sum, binary);
  entry.publish(cache / name_for(key).append(extension));
  if (is_pruning_due(binary.size())) prune(cache);
}

/// Counts the entries, and removes them if asked.
cache_summary sweep(const char* call, bool removes) {
  cache_summary found{.folder = folder(), .max_bytes = max_cache_bytes};
  try {
    if (!fs::exists(found.folder)) return found;
    for (const fs::directory_entry& file : fs::directory_iterator(found.folder)) {
      std::error_code gone;
      const std::uintmax_t size = file.file_size(gone);
      if (gone || file.path().extension() != extension) continue;
      if (removes) fs::remove(file);
      ++found.kernels;
      found.bytes += size;
    }
  } catch (const fs::filesystem_error& problem) {
    fail("{}: {}: {}", call, problem.path1().string(), problem.code().message());
  }
  return found;
}

}  // namespace

std::optional<std::vector<std::byte>> read_cached(std::string_view key) {
  const fs::path cache = folder();
  if (cache.empty()) return {};
  try {
    const base::descriptor file(cache / name_for(key).append(extension), O_RDONLY);
    const struct stat status = file.status();
    std::uint64_t sum = 0;
    const std::uintmax_t size = status.st_size;
    if (!is_trusted(status) || size <= sizeof sum || size > max_cache_bytes) return {};

    std::vector<std::byte> binary(size - sizeof sum);
    file.read(0, std::as_writable_bytes(std::span(&sum, 1)));
    file.read(sizeof sum, binary);
    if (sum != checksum(key, binary)) return {};
    return binary;
  } catch (const error&) {
    return {};
  }
}

void write_cached(std::string_view key, std::span<const std::byte> binary) {
  const fs::path cache = folder();
  if (cache.empty() || binary.empty()) return;
  try {
    publish(cache, key, binary);
  } catch (const std::runtime_error& problem) {
    if (is_logging(log_level::steps)) {
      log(fmt::format("cannot update the kernel cache in {}: {}", cache.string(), problem.what()));
    }
  }
}

}  // namespace fusile::runtime

namespace fusile::core {

cache_summary kernel_cache_summary() { return runtime::sweep("kernel_cache_summary", false); }
cache_summary clear_kernel_cache() { return runtime::sweep("clear_kernel_cache", true); }

}  // namespace fusile::core
