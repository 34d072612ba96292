#pragma once

#include <atomic>
#include <cstdio>

#include <fusile_thrust/placement.hpp>

// Calls that were meant for the device and run on the host.
namespace fusile::compat {

inline void report_fallback(const char* name) {
  static std::atomic<bool> told = false;
  detail::count_host_fallback();
  if (told.exchange(true)) return;
  std::fprintf(
      stderr,
      "fusile: thrust::%s ran on the host, since it has a function or elements that cannot "
      "be traced. To move it to the GPU, give the function `auto` parameters and wrap it in "
      "fusile::traced(f), and hold structs as tuples; see from-thrust.md. Further cases "
      "are only counted, in fusile::counters().host_fallbacks.\n",
      name);
}

/// Lives as long as one such call. One that a functor makes counts as part of the call outside it.
class fallback {
 public:
  explicit fallback(const char* name) : copies_(name) {
    if (depth++ == 0) report_fallback(name);
  }
  fallback(const fallback&) = delete;
  fallback& operator=(const fallback&) = delete;
  ~fallback() { --depth; }

  detail::host::mirror_set& mirrors() { return copies_; }

 private:
  static inline thread_local int depth = 0;

  detail::host::mirror_set copies_;
};

}  // namespace fusile::compat
