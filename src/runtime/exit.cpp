#include "runtime/exit.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <new>
#include <span>
#include <utility>

#include "base/fail.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name for this library's handle.
extern "C" [[gnu::visibility("hidden")]] void* __dso_handle;

// Handlers arrive before this library's constructors have run, and from any thread. So the state
// here is initialised at compile time, and nothing allocates or calls the loader under the lock.
namespace fusile::runtime {
namespace {

/// The addresses that a library takes.
struct extent {
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;

  bool holds(const void* pointer) const {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    return start <= address && address < end;
  }
};

struct handler {
  void (*function)(void*);
  void* argument;
  const void* library;
  handler* older = nullptr;
};

constinit std::mutex state_mutex;

/// Unused entries are empty. Every Vulkan driver of Mesa, with CUDA and LLVM, takes under 100.
constinit std::array<extent, 512> adopted;
constinit handler* newest_handler = nullptr;
constinit std::atomic<unsigned> postponed_count = 0;
constinit thread_local const loading_scope* innermost_scope = nullptr;

/// Calls `visit`, which must not throw, with the extent of each library in the process.
template <class Visit>
void for_each_library(Visit visit) {
  const auto visit_one = [](dl_phdr_info* library, std::size_t /*size*/, void* visitor) {
    extent whole{.start = UINTPTR_MAX};
    for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD) continue;
      whole.start = std::min(whole.start, library->dlpi_addr + segment.p_vaddr);
      whole.end = std::max(whole.end, library->dlpi_addr + segment.p_vaddr + segment.p_memsz);
    }
    (*static_cast<Visit*>(visitor))(whole);
    return 0;
  };
  dl_iterate_phdr(visit_one, &visit);
}

std::vector<std::uintptr_t> starts_of_libraries() {
  std::vector<std::uintptr_t> starts;
  for (std::size_t count = 128; count > starts.capacity();) {
    starts.clear();
    starts.reserve(count);
    count = 0;
    for_each_library([&](extent library) {
      if (++count <= starts.capacity()) starts.push_back(library.start);
    });
  }
  return starts;
}

bool is_adopted(const void* address) {
  const std::scoped_lock lock(state_mutex);
  return std::ranges::any_of(adopted, [&](extent library) { return library.holds(address); });
}

/// Whether other libraries' calls of `__cxa_atexit` come here. This asks by making such a call,
/// since a sanitizer may stand further in front and pass them on.
bool receives_handlers() {
  static const bool receives = [] {
    using registrar = int (*)(void (*)(void*), void*, void*);
    const auto first = reinterpret_cast<registrar>(dlsym(RTLD_DEFAULT, "__cxa_atexit"));
    const unsigned before = postponed_count;
    return first != nullptr &&
           first([](void*) {}, nullptr, static_cast<void*>(&__dso_handle)) == 0 &&
           postponed_count != before;
  }();
  return receives;
}

/// Unlinks the newest handler of `library`, or of any if that is null.
std::unique_ptr<handler> take_handler(const void* library) {
  const std::scoped_lock lock(state_mutex);
  for (handler** link = &newest_handler; *link != nullptr; link = &(*link)->older) {
    if (library != nullptr && (*link)->library != library) continue;
    return std::unique_ptr<handler>(std::exchange(*link, (*link)->older));
  }
  return nullptr;
}

/// One at a time, since a handler may register another, or unload a library.
void run_handlers(const void* library) {
  while (const std::unique_ptr<handler> next = take_handler(library))
    next->function(next->argument);
}

/// A child must not inherit the lock from a thread that the fork leaves behind.
[[gnu::constructor]] void guard_forks() {
  const auto unlock = [] { state_mutex.unlock(); };
  const int status = pthread_atfork([] { state_mutex.lock(); }, unlock, unlock);
  if (status != 0) fail("pthread_atfork failed with error {}", status);
}

}  // namespace

loading_scope::loading_scope()
    : earlier_(starts_of_libraries()), outer_(std::exchange(innermost_scope, this)) {}

loading_scope::~loading_scope() {
  adopt_new_libraries();
  innermost_scope = outer_;
}

void loading_scope::adopt_new_libraries() const noexcept {
  for_each_library([&](extent library) {
    if (std::ranges::count(earlier_, library.start) > 0) return;
    const std::scoped_lock lock(state_mutex);
    auto* entry = std::ranges::find(adopted, library.start, &extent::start);
    if (entry == adopted.end()) entry = std::ranges::find(adopted, 0U, &extent::end);
    if (entry != adopted.end()) *entry = library;
  });
}

bool outlives_statics(void* library) {
  link_map* entry = nullptr;
  return dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&entry)) == 0 && receives_handlers() &&
         is_adopted(entry->l_ld);
}

bool postpone_handler(void (*function)(void*), void* argument, const void* library) noexcept {
  if (library != static_cast<void*>(&__dso_handle) && !is_adopted(library)) {
    // A library's constructors run before the scope that loads it ends.
    if (innermost_scope == nullptr) return false;
    innermost_scope->adopt_new_libraries();
    if (!is_adopted(library)) return false;
  }
  auto* const added = new (std::nothrow) handler{function, argument, library};
  if (added == nullptr) return false;
  const std::scoped_lock lock(state_mutex);
  added->older = std::exchange(newest_handler, added);
  ++postponed_count;
  return true;
}

void finalize_library(const void* library) noexcept {
  run_handlers(library);
  const std::scoped_lock lock(state_mutex);
  std::ranges::replace_if(adopted, [&](extent entry) { return entry.holds(library); }, extent{});
}

bool has_postponed_libraries() {
  if (!receives_handlers()) return false;
  const std::scoped_lock lock(state_mutex);
  return std::ranges::any_of(adopted, [](extent library) { return library.end != 0; });
}

void run_postponed_handlers() noexcept { run_handlers(nullptr); }

}  // namespace fusile::runtime
