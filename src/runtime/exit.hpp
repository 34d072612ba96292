#pragma once

#include <cstdint>
#include <vector>

// Keeps drivers and compilers alive while the program's own static objects are destroyed.
//
// Exit runs its handlers, static destructors among them, from the newest back. A library that is
// loaded on first use would so be torn down before a static object of the program that needs it,
// and under any work that is still running. So libfusile stands in front of the C library's
// `__cxa_atexit` (exit_hooks.cpp). It postpones its own handlers and those of the libraries that it
// loads until it is finalised itself, which is after everything that links it. All other handlers
// are passed on.
namespace fusile::runtime {

/// The libraries that enter the process while one of these lives have their handlers postponed.
/// That takes in those which a driver loads in turn.
class loading_scope {
 public:
  loading_scope();
  loading_scope(const loading_scope&) = delete;
  loading_scope& operator=(const loading_scope&) = delete;
  ~loading_scope();

  /// Notes the libraries that have entered so far.
  void adopt_new_libraries() const noexcept;

 private:
  /// Where each library that was there before starts.
  std::vector<std::uintptr_t> earlier_;
  const loading_scope* outer_;
};

/// Whether a library that `dlopen` gave outlives the program's static objects. It does not if the
/// program loaded it first, or if symbols are looked up in the C library before libfusile, as when
/// that is loaded by `dlopen` or only through another library, and always on macOS.
bool outlives_statics(void* library);

// For exit_hooks.cpp. A library is known by its `__dso_handle`, which is an address inside it.

/// False if the handler is for the C library to run.
bool postpone_handler(void (*function)(void*), void* argument, const void* library) noexcept;

/// Runs the postponed handlers of a library that is being unloaded.
void finalize_library(const void* library) noexcept;

/// Whether a library that Fusile loaded has had its handlers postponed.
bool has_postponed_libraries();

/// Runs all that are left, from the newest back.
void run_postponed_handlers() noexcept;

}  // namespace fusile::runtime
