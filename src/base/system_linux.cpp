#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <map>
#include <memory>

#include "base/fail.hpp"
#include "base/system.hpp"

namespace fusile::base {
namespace {

constexpr std::size_t max_attribute_bytes = 1 << 16;

using attributes = std::map<std::string, std::string>;

/// The extended attributes that this user can read. Access control lists are among them.
attributes attributes_of(const descriptor& file) {
  std::string buffer(max_attribute_bytes, '\0');
  const auto filled = [&](ssize_t size) { return buffer.substr(0, std::max<ssize_t>(size, 0)); };
  const std::string names = filled(flistxattr(file.number(), buffer.data(), buffer.size()));
  attributes found;
  for (std::size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
    const ssize_t size = fgetxattr(file.number(), &names[at], buffer.data(), buffer.size());
    if (size >= 0) found.emplace(&names[at], filled(size));
  }
  return found;
}

}  // namespace

std::filesystem::path path_from_environment(const char* variable) {
  const char* value = secure_getenv(variable);
  return value == nullptr ? "" : value;
}

std::filesystem::path user_cache_folder() {
  if (auto named = path_from_environment("XDG_CACHE_HOME"); named.is_absolute()) return named;
  const std::filesystem::path home = path_from_environment("HOME");
  return home.empty() ? home : home / ".cache";
}

std::vector<std::string> library_names(std::string_view stem, int version) {
  return {fmt::format("lib{}.so.{}", stem, version)};
}

std::string processor_name() {
  constexpr std::string_view label = "model name\t: ";
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    if (line.starts_with(label)) return line.substr(label.size());
  }
  return "";
}

void at_exit(std::function<void(std::optional<int>)> handler) {
  using handler_type = decltype(handler);
  const auto run = [](int status, void* kept) {
    (*std::unique_ptr<handler_type>(static_cast<handler_type*>(kept)))(status);
  };
  auto kept = std::make_unique<handler_type>(std::move(handler));
  if (on_exit(run, kept.get()) != 0) fail("on_exit has no room");
  std::ignore = kept.release();
}

void discard_pending_signal(int number) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, number);
  const timespec no_wait{};
  sigtimedwait(&wanted, nullptr, &no_wait);
}

const int protection_signal = SIGSEGV;

bool is_protection_fault(const siginfo_t& told) { return told.si_code == SEGV_ACCERR; }

void move_pages(std::byte* from, std::span<std::byte> to) {
  check_system(mremap(from, to.size(), to.size(), MREMAP_MAYMOVE | MREMAP_FIXED, to.data()) !=
               MAP_FAILED);
}

bool read_own_memory(std::uintptr_t address, std::span<std::byte> bytes) {
  const iovec to{bytes.data(), bytes.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): only the kernel follows it.
  const iovec from{reinterpret_cast<void*>(address), bytes.size()};
  const ssize_t count = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
  check_system(count >= 0 || errno == EFAULT);
  return count == std::ssize(bytes);
}

bool copy_attributes(const descriptor& from, const descriptor& to) {
  // A file system may refuse these calls though nothing differs, so only the outcome counts.
  const attributes kept = attributes_of(from);
  for (const auto& [name, value] : attributes_of(to)) {
    if (!kept.contains(name)) fremovexattr(to.number(), name.c_str());
  }
  for (const auto& [name, value] : kept) {
    fsetxattr(to.number(), name.c_str(), value.data(), value.size(), 0);
  }
  return attributes_of(to) == kept;
}

bool is_mount_point(const descriptor& file) {
  struct statx status{};
  return statx(file.number(), "", AT_EMPTY_PATH, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

}  // namespace fusile::base
