#include "base/host_memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <locale>
#include <memory>
#include <string>

namespace fusile::base {
namespace {

namespace fs = std::filesystem;

/// The program's own locale might not read the kernel's numbers.
std::ifstream open_text(const fs::path& path) {
  std::ifstream text;
  text.imbue(std::locale::classic());
  text.open(path);
  return text;
}

/// Nothing if the file is missing, or says "max".
std::optional<std::uint64_t> number_in(const fs::path& path) {
  std::uint64_t number = 0;
  return open_text(path) >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<std::uint64_t> cgroup_caps::group::cap() const {
  return number_in(folder / (is_version_1 ? "memory.limit_in_bytes" : "memory.max"));
}

bool cgroup_caps::group::has_room(std::uint64_t bytes) const {
  const std::optional<std::uint64_t> limit = cap();
  if (!limit) return true;
  if (bytes > *limit) return false;
  const std::uint64_t used =
      number_in(folder / (is_version_1 ? "memory.usage_in_bytes" : "memory.current")).value_or(0);
  if (used <= *limit - bytes) return true;

  const std::string prefix = is_version_1 ? "total_" : "";
  std::uint64_t reclaimable = 0;
  std::ifstream statistics = open_text(folder / "memory.stat");
  std::string name;
  for (std::uint64_t amount = 0; statistics >> name >> amount;) {
    for (const char* kind : {"active_file", "inactive_file", "slab_reclaimable"}) {
      if (name == prefix + kind) reclaimable += amount;
    }
  }
  return used <= *limit - bytes + reclaimable;
}

cgroup_caps::cgroup_caps(const fs::path& root) {
  const auto physical = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  capacity_ = physical;
  std::ifstream memberships = open_text(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    if (!controllers.empty() && controllers != "memory") continue;
    // A container may see its own group at the mount point, and none of the folders in the path.
    for (fs::path part = fs::path(path).relative_path();; part = part.parent_path()) {
      const group next{root / "sys/fs/cgroup" / controllers / part, !controllers.empty()};
      if (const std::uint64_t cap = next.cap().value_or(physical); cap < physical) {
        capped_.push_back(next);
        capacity_ = std::min(capacity_, cap);
      }
      if (part.empty()) break;
    }
  }
}

bool cgroup_caps::have_room(std::uint64_t bytes) const {
  return std::ranges::all_of(capped_, [&](const group& next) { return next.has_room(bytes); });
}

const cgroup_caps& own_cgroup_caps() {
  // Never destroyed, as the destructor of a user's static object may still allocate.
  static const auto* const caps = new cgroup_caps;
  return *caps;
}

std::optional<std::uint64_t> address_space_left() {
  std::optional<std::uint64_t> left;
  // Each limit, with the column of statm that counts the pages under it.
  for (const auto& [resource, column] : {std::pair{RLIMIT_AS, 0}, {RLIMIT_DATA, 5}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    std::array<std::uint64_t, 6> pages{};
    std::ifstream sizes = open_text("/proc/self/statm");
    for (std::uint64_t& count : pages) sizes >> count;
    const std::uint64_t used =
        std::min<std::uint64_t>(pages[column] * sysconf(_SC_PAGESIZE), limit.rlim_cur);
    left = std::min(left.value_or(UINT64_MAX), limit.rlim_cur - used);
  }
  return left;
}

bool host_has_room(std::uint64_t bytes) {
  return bytes <= address_space_left().value_or(bytes) && own_cgroup_caps().have_room(bytes);
}

void prefer_huge_pages([[maybe_unused]] std::span<std::byte> fresh) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  void* first = fresh.data();
  std::size_t bytes = fresh.size();
  if (std::align(huge_page, huge_page, first, bytes) == nullptr) return;
  // Only a hint, so its failure is no error.
  madvise(first, bytes, MADV_HUGEPAGE);
#endif
}

void commit_if_near_cap(std::span<std::byte> fresh) {
  if (own_cgroup_caps().have_room(16 * fresh.size())) return;
  const std::size_t page = sysconf(_SC_PAGESIZE);
  volatile std::byte* const first = fresh.data();
  for (std::size_t at = 0; at < fresh.size(); at += page) first[at] = {};
}

}  // namespace fusile::base
