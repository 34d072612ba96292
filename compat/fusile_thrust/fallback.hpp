#pragma once

#include <string>

#include <fusile_thrust/placement.hpp>

namespace fusile::compat {

/// Lives as long as a call that was meant for the device and runs on the host. One that a functor
/// makes counts as part of the call outside it.
class fallback {
 public:
  /// `reason` is the message of a `not_liftable`, if there was one.
  explicit fallback(const char* name, const std::string& reason = {}) : copies_(name) {
    if (depth == 0) detail::report_fallback(name, reason, detail::lifts);
    ++depth;
  }
  fallback(const fallback&) = delete;
  fallback& operator=(const fallback&) = delete;
  ~fallback() { --depth; }

  static bool is_running() { return depth > 0; }

  detail::host::mirror_set& mirrors() { return copies_; }

 private:
  static inline thread_local int depth = 0;

  detail::host::mirror_set copies_;
};

}  // namespace fusile::compat
