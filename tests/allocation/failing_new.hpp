#pragma once

namespace fusile_test {

/// While it lives, one `operator new` on this thread throws: the one after `successes` others.
class failing_new {
 public:
  explicit failing_new(long successes);
  failing_new(const failing_new&) = delete;
  failing_new& operator=(const failing_new&) = delete;
  ~failing_new();

  static bool has_failed();
};

}  // namespace fusile_test
