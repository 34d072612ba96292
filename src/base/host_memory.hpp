#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

// What the limits on this process leave of the host's memory. Allocating and seeing whether that
// fails is not enough: past a cgroup's cap the process is killed, and past `ulimit -v` LLVM aborts,
// oneTBB terminates and OpenBLAS tries again for ever.
namespace fusile::base {

/// Large allocations leave this much free, for the small ones that nobody checks.
inline constexpr std::uint64_t host_memory_reserve = 16 << 20;

/// The memory caps of this process's cgroups and their ancestors, in versions 1 and 2.
class cgroup_caps {
 public:
  /// Looks in `proc` and `sys` under `root`.
  explicit cgroup_caps(const std::filesystem::path& root = "/");

  /// The lowest cap, or the host's physical memory if that is less.
  std::uint64_t capacity() const { return capacity_; }

  /// Whether `bytes` more fit under every cap, once cached files have been dropped.
  bool have_room(std::uint64_t bytes) const;

 private:
  struct group {
    std::filesystem::path folder;
    bool is_version_1;

    std::optional<std::uint64_t> cap() const;
    bool has_room(std::uint64_t bytes) const;
  };

  std::vector<group> capped_;
  std::uint64_t capacity_;
};

/// Those of this process, found on first use.
const cgroup_caps& own_cgroup_caps();

/// What `ulimit -v` and `ulimit -d` leave to be mapped. Nothing if neither is set.
std::optional<std::uint64_t> address_space_left();

/// Whether no limit stands in the way of mapping `bytes` more, and of writing to them.
bool host_has_room(std::uint64_t bytes);

/// Asks for huge pages, which spare most faults and TLB misses, if the memory could hold one.
void prefer_huge_pages(std::span<std::byte> fresh);

/// A cgroup counts pages only once they are written. If new memory is a notable part of what a cap
/// leaves, this writes to each of its pages, so that the next `host_has_room` sees them.
void commit_if_near_cap(std::span<std::byte> fresh);

}  // namespace fusile::base
