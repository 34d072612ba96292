#include "failing_new.hpp"

#include <cstdlib>
#include <new>

namespace {

/// Negative when no failure is to come.
thread_local long successes_left = -1;

}  // namespace

void* operator new(std::size_t bytes) {
  const bool fails = successes_left == 0;
  if (successes_left >= 0) --successes_left;
  void* memory = fails ? nullptr : std::malloc(bytes + 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace fusile_test {

failing_new::failing_new(long successes) { successes_left = successes; }
failing_new::~failing_new() { successes_left = -1; }
bool failing_new::has_failed() { return successes_left < 0; }

}  // namespace fusile_test
