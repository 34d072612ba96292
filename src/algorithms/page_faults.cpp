#include "algorithms/page_faults.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <mutex>

#include "base/descriptor.hpp"
#include "base/fail.hpp"
#include "base/host_memory.hpp"
#include "base/system.hpp"

namespace fusile::algorithms {
namespace {

bool (*mend_fault)(const void*) = nullptr;
struct sigaction earlier_action;

std::byte* map_pages(void* fixed, std::size_t bytes, int protection) {
  const int flags =
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (fixed != nullptr ? MAP_FIXED : 0);
  void* const start = mmap(fixed, bytes, protection, flags, -1, 0);
  if (start == MAP_FAILED) {
    fail<out_of_memory>("raw_pointer_cast: the host has no addresses for {} bytes", bytes);
  }
  return static_cast<std::byte*>(start);
}

/// The fault comes from an access in the program's own code, so this may do what a call could.
void on_fault(int number, siginfo_t* told, void* context) {
  const int programs_errno = errno;
  bool is_mended = false;
  try {
    is_mended = base::is_protection_fault(*told) && mend_fault(told->si_addr);
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "fusile: the elements behind a raw pointer cannot be had: %s\n",
                 problem.what());
  }
  errno = programs_errno;
  if (is_mended) return;
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(number, told, context);
  } else {
    // The access faults again. A signal that was sent must be sent again.
    sigaction(number, &earlier_action, nullptr);
    if (told->si_code <= 0 || told->si_code == SI_USER) raise(number);
  }
}

}  // namespace

// NOLINTNEXTLINE(modernize-avoid-c-arrays): it is a mapping.
std::shared_ptr<std::byte[]> inaccessible_pages(std::size_t bytes) {
  return {map_pages(nullptr, bytes, PROT_NONE),
          [bytes](std::byte* start) { munmap(start, bytes); }};
}

void open_pages(std::span<std::byte> pages, std::span<const std::byte> contents) {
  std::byte* const filled = map_pages(nullptr, pages.size(), PROT_READ | PROT_WRITE);
  base::prefer_huge_pages({filled, pages.size()});
  std::ranges::copy(contents, filled);
  base::move_pages(filled, pages);
}

void close_pages(std::span<std::byte> pages, const std::function<void()>& save) {
  base::check_system(mprotect(pages.data(), pages.size(), PROT_READ) == 0);
  try {
    save();
  } catch (...) {
    base::check_system(mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE) == 0);
    throw;
  }
  map_pages(pages.data(), pages.size(), PROT_NONE);
}

void handle_page_faults(bool (*mend)(const void*)) {
  static std::once_flag installed;
  std::call_once(installed, [mend] {
    mend_fault = mend;
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    base::check_system(sigaction(base::protection_signal, &action, &earlier_action) == 0);
  });
}

}  // namespace fusile::algorithms
