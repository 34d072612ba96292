#include <copyfile.h>
#include <mach/mach.h>
#include <sys/mman.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "base/fail.hpp"
#include "base/system.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name, which no header here declares.
extern "C" int __cxa_atexit(void (*function)(void*), void* argument, void* library);

namespace fusile::base {

std::filesystem::path path_from_environment(const char* variable) {
  const char* value = issetugid() != 0 ? nullptr : std::getenv(variable);
  return value == nullptr ? "" : value;
}

std::filesystem::path user_cache_folder() {
  const std::filesystem::path home = path_from_environment("HOME");
  return home.empty() ? home : home / "Library/Caches";
}

std::vector<std::string> library_names(std::string_view stem, int version) {
  const std::string name = fmt::format("lib{}.{}.dylib", stem, version);
  std::vector<std::string> names{name};
  // The loader searches neither Homebrew's folders nor the one that Vulkan's SDK installs into.
  for (const char* prefix : {"/opt/homebrew", "/usr/local"}) {
    names.push_back(fmt::format("{}/lib/{}", prefix, name));
    names.push_back(fmt::format("{}/opt/{}/lib/{}", prefix, stem, name));
  }
  return names;
}

std::string processor_name() {
  std::array<char, 256> name{};
  std::size_t size = name.size() - 1;
  const bool is_known =
      sysctlbyname("machdep.cpu.brand_string", name.data(), &size, nullptr, 0) == 0;
  return is_known ? name.data() : "";
}

void at_exit(std::function<void(std::optional<int>)> handler) {
  using handler_type = decltype(handler);
  const auto run = [](void* kept) {
    (*std::unique_ptr<handler_type>(static_cast<handler_type*>(kept)))(std::nullopt);
  };
  auto kept = std::make_unique<handler_type>(std::move(handler));
  if (__cxa_atexit(run, kept.get(), nullptr) != 0) fail("__cxa_atexit has no room");
  std::ignore = kept.release();
}

void discard_pending_signal(int number) {
  sigset_t signals;
  if (sigpending(&signals) != 0 || sigismember(&signals, number) != 1) return;
  sigemptyset(&signals);
  sigaddset(&signals, number);
  sigwait(&signals, &number);
}

const int protection_signal = SIGBUS;

// The code differs between processors, and tells no more than the signal does.
bool is_protection_fault(const siginfo_t& /*told*/) { return true; }

void move_pages(std::byte* from, std::span<std::byte> to) {
  auto target = reinterpret_cast<vm_address_t>(to.data());
  vm_prot_t protection = 0;
  vm_prot_t most_protection = 0;
  const kern_return_t result =
      vm_remap(mach_task_self(), &target, to.size(), 0, VM_FLAGS_FIXED | VM_FLAGS_OVERWRITE,
               mach_task_self(), reinterpret_cast<vm_address_t>(from), /*copy=*/FALSE, &protection,
               &most_protection, VM_INHERIT_COPY);
  munmap(from, to.size());
  if (result != KERN_SUCCESS) fail("vm_remap: {}", mach_error_string(result));
}

bool read_own_memory(std::uintptr_t address, std::span<std::byte> bytes) {
  vm_size_t count = 0;
  return vm_read_overwrite(mach_task_self(), address, bytes.size(),
                           reinterpret_cast<vm_address_t>(bytes.data()), &count) == KERN_SUCCESS &&
         count == bytes.size();
}

bool copy_attributes(const descriptor& from, const descriptor& to) {
  return fcopyfile(from.number(), to.number(), nullptr, COPYFILE_ACL | COPYFILE_XATTR) == 0;
}

// Only folders can be mounted.
bool is_mount_point(const descriptor& /*file*/) { return false; }

}  // namespace fusile::base
