#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.hpp"

// What POSIX has no call for. system_linux.cpp and system_macos.cpp each define all of it.
namespace fusile::base {

/// An environment variable that names a path. Empty if it is unset, and in a set-user-ID program,
/// whose caller must not choose what it loads or where it writes.
std::filesystem::path path_from_environment(const char* variable);

/// Where this user's programs keep their caches. Empty if there is no such place.
std::filesystem::path user_cache_folder();

/// What to give `dlopen`, best first, for the library with this stem and version, as "vulkan"
/// and 1.
std::vector<std::string> library_names(std::string_view stem, int version);

/// Empty if the system gives it none.
std::string processor_name();

/// Like `atexit`, but never postponed (see runtime/exit.hpp). The handler gets the exit status, if
/// the system tells.
void at_exit(std::function<void(std::optional<int> status)> handler);

/// Takes away a signal that this thread blocks, if it is pending.
void discard_pending_signal(int number);

/// The signal for an access that a page's protection forbids.
extern const int protection_signal;

/// Whether such an access may have raised this `protection_signal`.
bool is_protection_fault(const siginfo_t& told);

/// Moves the pages at `from` over those of `to`, in one step.
void move_pages(std::byte* from, std::span<std::byte> to);

/// Copies from an address that may not be readable, and returns whether all of it was.
bool read_own_memory(std::uintptr_t address, std::span<std::byte> bytes);

/// Gives `to` the extended attributes and access control lists of `from`, and no others. Returns
/// whether it could.
bool copy_attributes(const descriptor& from, const descriptor& to);

/// Whether the file is mounted on its own, as a container's may be.
bool is_mount_point(const descriptor& file);

}  // namespace fusile::base
