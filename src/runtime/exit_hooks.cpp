#include <dlfcn.h>

#include "runtime/exit.hpp"
#include "runtime/registry.hpp"

// The two functions of the C library that libfusile stands in front of; runtime/exit.hpp says why.
// Only the shared library has this file. A sanitizer registers a handler of no library before it is
// ready for instrumented code, so the way that passes a call on has none.
#define FUSILE_UNINSTRUMENTED __attribute__((no_sanitize("address", "thread")))

namespace {

/// The C library's function, which is looked up once. A static local would need a guard, and
/// sanitizers intercept those.
FUSILE_UNINSTRUMENTED void* next_function(void*& found, const char* name) {
  void* address = __atomic_load_n(&found, __ATOMIC_RELAXED);
  if (address == nullptr) {
    address = dlsym(RTLD_NEXT, name);
    __atomic_store_n(&found, address, __ATOMIC_RELAXED);
  }
  return address;
}

void* next_atexit = nullptr;
void* next_finalize = nullptr;

/// Runs after the static destructors of the program and of every library that links this one.
[[gnu::destructor]] void end_drivers() {
  if (fusile::runtime::has_postponed_libraries()) fusile::runtime::close_devices();
  fusile::runtime::run_postponed_handlers();
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): these are the C++ ABI's names.

extern "C" FUSILE_UNINSTRUMENTED int __cxa_atexit(void (*function)(void*), void* argument,
                                                  void* library) noexcept {
  if (library != nullptr && fusile::runtime::postpone_handler(function, argument, library)) {
    return 0;
  }
  return reinterpret_cast<decltype(&__cxa_atexit)>(next_function(next_atexit, "__cxa_atexit"))(
      function, argument, library);
}

extern "C" FUSILE_UNINSTRUMENTED void __cxa_finalize(void* library) {
  if (library != nullptr) fusile::runtime::finalize_library(library);
  reinterpret_cast<decltype(&__cxa_finalize)>(next_function(next_finalize, "__cxa_finalize"))(
      library);
}

// NOLINTEND(bugprone-reserved-identifier)
